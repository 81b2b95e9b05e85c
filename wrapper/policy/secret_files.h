/* Guesses which files hold secrets. A guess only decides what a checklist proposes. */
#pragma once

#include "base/list.h"

/* Whether a script sets a variable to a literal key or password, or holds a known kind of token. */
bool text_looks_secret(const char *text);
/* Judges a script or a folder of scripts by `name`, its path from home, and a file by its text. */
bool script_looks_secret(const char *path, const char *name);
/* Adds the files such as .env in a folder, and in `depth` levels of its subfolders. */
void secret_files_find(const char *folder, int depth, List *paths);
