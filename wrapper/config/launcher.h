/* The launcher store: one JSON file for each launcher, in the configuration folder. */
#pragma once

#include "base/error.h"
#include "wrapper/config/config.h"

/* A change to a launcher or to settings. */
typedef struct {
    Config added;   /* each sets one value, or joins a list that lacks it */
    Config removed; /* items of lists */
} Change;

#define autochange AUTO(change_free) Change

/* "My Name" gives "my-name". Empty if `name` has no letter or digit. The caller frees it. */
char *launcher_short_name(const char *name);
char *launcher_path(const char *config_folder, const char *short_name);
/* The short names of all launchers, sorted. */
List launcher_names(const char *config_folder);
/* Takes a name or a short name, and gives the short name of the launcher, or NULL. */
char *launcher_find(const char *config_folder, const char *name, Error *error);
/* Saves `text` at a launcher's `path`, unless the file no longer holds `original`. */
bool launcher_replace(const char *path, const char *original, const char *text, Error *error);
/* Sets one value, or adds one to a list, and keeps all else. */
bool launcher_add(const char *path, const Entry *entry, Error *error);

bool launcher_read(const char *config_folder, const char *short_name, Config *layer, Error *error);

/* What the file that `origin` names would hold after the change. */
bool change_preview(Origin origin, const Change *change, Config *result, Error *error);
/* Changes that file atomically, and keeps all else in it. Missing settings are created. */
bool change_save(Origin origin, const Change *change, Error *error);
void change_free(Change *change);
