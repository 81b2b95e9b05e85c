/*
 * Where tools can write although the machine's folder is hidden or read-only. Such writes are kept
 * in the store of one launcher or workspace, and no program outside looks there. No I/O.
 */
#pragma once

#include "wrapper/scope/facts.h"

/* Adds the rule for a candidate with PURPOSE_PRIVATE_DATA, and says so, if the folder is hidden. */
bool private_data_add_folder(Scope *scope, const Facts *facts, const Candidate *candidate);
/* Makes the folders of tools in home copy-on-write. All other rules must be there. */
void private_data_add_copies(Scope *scope, const Facts *facts);
/* The rule for the private folder that `path` is or lies in, or NULL. */
const Rule *private_data_around(const Scope *scope, const char *path);
/* Where the machine keeps what the sandbox writes to this real path, or NULL. The caller frees it.
 */
char *private_data_locate(const Scope *scope, const char *path);

/* The folder with one layer of the changes that are `kept_in` a place. The caller frees it. */
char *private_data_layer(const char *kept_in, unsigned layer);
/* Likewise for the scratch folder that the kernel needs beside it. */
char *private_data_work(const char *kept_in, unsigned layer);
