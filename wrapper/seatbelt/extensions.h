/*
 * Live grants. A profile cannot change, but it can allow whatever a sandbox extension covers, and
 * the supervisor can issue one later. An extension covers a whole tree, and only ever allows.
 */
#pragma once

#include "wrapper/seatbelt/writer.h"

#define EXTENSION_READ "com.apple.app-sandbox.read"
#define EXTENSION_WRITE "com.apple.app-sandbox.read-write"
/* For stat(2) on the hidden folders above a grant. */
#define EXTENSION_TRAVERSE "local.scopeshelf.traverse"

void write_extensions(Writer *writer);

/*
 * Adds CLASS=PATH for each extension that turns the profile of `start` into exactly `next`. False
 * if there is no such set, as for a repository, whose hooks no extension could protect.
 */
bool extensions_choose(const Scope *start, const Scope *next, List *wanted);
