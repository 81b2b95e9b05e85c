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

typedef struct {
    char *path; /* clean */
    Origin origin;
    struct stat status; /* zeroed if it is missing */
} UsersGrant;

typedef struct {
    UsersGrant *items;
    size_t count;
} UsersGrants;

/* The writable grants and the workspace that neither a preset nor the project gives. */
UsersGrants users_grants_read(const Machine *machine, const Config *config, const char *workspace);
/* The one for exactly this folder, under any of its names; or NULL. Accepts NULL. */
const UsersGrant *users_grants_find(const UsersGrants *grants, const char *path);
void users_grants_free(UsersGrants *grants);

/* Creates the folder, and the names in it that must exist to be mounted over. */
bool state_folder_create(const StateFolder *folder, const char *project, Error *error);
/* The name that one of a folder's `names` is about. The caller frees it. */
char *state_entry_name(const Entry *entry);
