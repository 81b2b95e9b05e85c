/* Copies of package managers' settings that hold no credential. No I/O. */
#pragma once

#include "base/list.h"

enum {
    SETTINGS_MAX_BYTES = 256 << 10
};

/* Follows the comment mark at the start of a copy. */
#define CLEANED_MARK "Cleaned by scopeshelf"

/* The sandbox that a copy is for. */
typedef struct {
    const List *environment; /* a value that names any other variable would stop the tool */
    bool online;             /* the network is open, so the user's own proxy applies */
} Audience;

typedef struct {
    char *text;   /* NULL if the file cannot be parsed with certainty */
    size_t line;  /* then, the line at which that showed */
    List unknown; /* the settings that were left out since they might be secret */
    List lost;    /* the known ones whose values could not be cleaned */
    List paths;   /* the values that name a file or folder which the tool needs */
} Cleaned;

#define autocleaned AUTO(cleaned_free) Cleaned

/* `syntax` is npmrc, ini, yarnrc, env, properties, toml, mise, yaml, json or xml. */
Cleaned settings_clean(const char *syntax, const char *bytes, size_t length,
                       const Audience *audience);
/* The same for a setting in a variable, whose `name` comes without the tool's prefix. */
Cleaned settings_clean_variable(const char *name, const char *value, const Audience *audience);
void cleaned_free(Cleaned *cleaned);
