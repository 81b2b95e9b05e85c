/* Who is running scopeshelf, and where their things are. */
#pragma once

#include "base/error.h"

typedef struct {
    List environment; /* as scopeshelf was started */
    List places;      /* the same, with HOME and the XDG folders filled in */
    List defaults;    /* HOME and the XDG folders as they are when no variable moves them */
    char machine[256];
    char *user;
    char *home; /* as spelled in $HOME */
    char *real_home;
    char *account_home; /* from the user database; may be NULL */
    char *account_shell;
    char *current_folder; /* as spelled in $PWD, if that is right; NULL if it is gone */
    char *config_folder;  /* scopeshelf's own three; they need not exist */
    char *state_folder;
    char *cache_folder;
    char *binary; /* real */
} Host;

#define autohost AUTO(host_free) Host

/* Without `needs_home`, as inside a sandbox, a home that does not exist is no failure. */
bool host_read(Host *host, bool needs_home, Error *error);
void host_free(Host *host);

/* Where a link to scopeshelf usually is, relative to home. Ends with NULL. */
extern const char *const host_usual_links[];

/* The variables that say where scopeshelf's own folders are. Ends with NULL. */
extern const char *const host_own_places[];

/* The variables of this process, as NAME=VALUE. */
List host_environment(void);
/* Makes a path from the command line absolute. NULL if the current folder is gone. */
char *host_absolute(const Host *host, const char *path, Error *error);
/* An absolute path as a launcher stores it: with ~, it also works on the user's other machines. */
char *host_portable_path(const Host *host, const char *path);

/* The program of that name on the user's PATH, or NULL. */
char *host_search(const Host *host, const char *name);

/* Whether the scopeshelf there is this one. */
bool host_finds_binary(const Host *host);

/* The executable that `name` means, looked up as execvp(3) would in `search_path`; or NULL. */
char *host_find_program(const char *name, const char *search_path, const char *folder);
