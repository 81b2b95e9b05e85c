/*
 * Answers to the questions at a start that no file of the user's can hold: those about a workspace
 * without a launcher, and those for a file that is read-only. They have the format of settings.
 */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/machine/machine.h"

/* The file for a real workspace, or for all sandboxes if that is NULL. The caller frees it. */
char *answers_path(const Machine *machine, const char *workspace);
/* Adds what that file holds. A workspace also keeps the blocks of the folders above it. */
bool answers_read(const Machine *machine, const char *workspace, Config *layer, Error *error);

enum {
    ANSWERS_MAX_MISSED = 50
};

/* The hidden files that a shell has missed while it started, for the next checklist. */
void answers_save_missed(const Machine *machine, const List *paths);
List answers_read_missed(const Machine *machine);
