/* Finds what the blocked patterns match, in one walk for all of them. */
#pragma once

#include "wrapper/machine/candidates.h"

typedef struct {
    char *path;
    const Pattern *pattern;
} Match;

typedef struct {
    const Patterns *patterns;
    /* Called before a folder is listed. False ends the walk. May be NULL. */
    bool (*on_folder)(void *context, const char *path);
    /* If this is not NULL, the patterns give only their roots, and it chooses among sockets. */
    bool (*wants_socket)(const void *chooser, const char *path);
    const void *chooser;
    void *context;
    Match *items; /* the walk ends when there is one more than PATTERNS_MAX_MATCHES */
    size_t count;
} Matches;

/* Searches every root of the patterns. */
void matches_find(Matches *matches);
/* Examines one path, and what lies below it. */
void matches_find_at(Matches *matches, const char *path);
void matches_free(Matches *matches);
/* Says that there are too many, and returns false. */
bool matches_refuse(Error *error);

/* Adds a block for each match. */
bool survey_matches(const Patterns *patterns, Facts *facts, Error *error);
