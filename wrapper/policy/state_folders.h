/* Where the presets in use keep their state, and the names that they list there. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/machine/machine.h"

typedef struct {
    char *path; /* absolute */
    Origin origin;
    Config names; /* the preset's state.* entries for this folder, each relative to it */
} StateFolder;

typedef struct {
    StateFolder *items;
    size_t count;
} StateFolders;

/*
 * An agent's variable may move its folder. The usual place, and the one that a variable of the
 * user's own layers gives, count too if the user grants them. `workspace` may be NULL.
 */
StateFolders state_folders_find(const Machine *machine, const Config *config,
                                const char *workspace);
void state_folders_free(StateFolders *folders);

/* Whether `entry` is a writable grant or workspace that neither a preset nor the project gives. */
bool entry_is_users_writable(const Entry *entry);
/* Whether it is such an entry, and for exactly the folder `path` under any of its names. */
bool state_is_granted_by(const Machine *machine, const Entry *entry, const char *workspace,
                         const char *path);

/* Creates the folder, and the names in it that must exist to be mounted over. */
bool state_folder_create(const StateFolder *folder, const char *project, Error *error);
/* The name that one of a folder's `names` is about. The caller frees it. */
char *state_entry_name(const Entry *entry);
