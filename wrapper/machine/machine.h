/* Who is running scopeshelf, and where their things are. */
#pragma once

#include "base/error.h"

typedef struct {
    List environment;    /* as scopeshelf was started */
    List path_variables; /* the same, with HOME and the XDG folders filled in */
    List default_paths;  /* HOME and the XDG folders as they are when no variable moves them */
    char hostname[256];
    char *nsswitch; /* the text of /etc/nsswitch.conf; may be NULL */
    char *user;
    char *home; /* as spelled in $HOME */
    char *real_home;
    char *account_home; /* from the user database; may be NULL */
    char *account_shell;
    char *current_folder; /* as spelled in $PWD, if that is right; NULL if it is gone */
    char *config_folder;  /* scopeshelf's own three folders; they need not exist */
    char *state_folder;
    char *cache_folder;
    char *binary; /* real */
} Machine;

#define automachine AUTO(machine_free) Machine

/* Without `needs_home`, as inside a sandbox, a home or a binary that is gone is no failure. */
bool machine_read(Machine *machine, bool needs_home, Error *error);
void machine_free(Machine *machine);

/* Where a link to scopeshelf usually is, relative to home. Ends with NULL. */
extern const char *const usual_binary_links[];

/* The variables that say where scopeshelf's own folders are. Ends with NULL. */
extern const char *const own_folder_variables[];

/* The variables of this process, as NAME=VALUE. */
List machine_environment(void);
/* Makes a path from the command line absolute. NULL if the current folder is gone. */
char *machine_absolute_path(const Machine *machine, const char *path, Error *error);
/* An absolute path as a launcher stores it: with ~, it also works on the user's other machines. */
char *machine_portable_path(const Machine *machine, const char *path);

/* The program of that name on the user's PATH, or NULL. */
char *machine_find_program(const Machine *machine, const char *name);

/* Whether the scopeshelf on the user's PATH is this one. */
bool machine_finds_binary(const Machine *machine);

/* The executable that `name` means, looked up as execvp(3) would in `search_path`; or NULL. */
char *find_program(const char *name, const char *search_path, const char *folder);
