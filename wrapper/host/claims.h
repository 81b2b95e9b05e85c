/* The parts of a survey. Each adds claims to the facts. */
#pragma once

#include "wrapper/host/survey.h"

/* Locates `path` and adds a claim like `pattern`. The result is valid until the next claim. */
Claim *claim_path(Facts *facts, const char *path, Claim pattern);
/* Marks a restriction whose extent could not be found out, which refuses the start. */
void claim_unexamined(Claim *claim, int error);
/* Claims what the links in `folder` and `depth` levels of subfolders lead to. */
void claim_link_targets(Facts *facts, const char *folder, Claim pattern, int depth);

/* Claims a folder of programs, and in home also the programs that its links lead to. */
void claim_program_folder(const Host *host, Facts *facts, const char *path, Claim pattern);
/* Repeats each block and protection below the real folder `from` under `to`, where it exists. */
void claim_again_under(Facts *facts, const char *from, const char *to);

/* Claims a startup file or folder as readable, and as protected. */
void claim_startup_file(Facts *facts, const char *path, Claim pattern);
/*
 * Protects what the startup files of every shell load, and blocks the histories that they name.
 * Sets ZDOTDIR in `places`, and gives the real path of the file that sets it, or NULL.
 */
char *claim_loaded_files(const Survey *survey, Facts *facts, List *places);
/* Every path that the layers name. */
bool claim_entries(const Survey *survey, Facts *facts, Error *error);
void claim_machinery(const Survey *survey, Facts *facts);

/* Home, its neighbours, and its other mounts. */
void claim_homes(const Host *host, Facts *facts);
