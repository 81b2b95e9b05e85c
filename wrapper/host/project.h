/*
 * The project file. It is untrusted: a clone brings it, and a sandbox can write it. What the user
 * last accepted is kept out of the sandbox's reach, and compared at each start.
 */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/host/ledger.h"

#define PROJECT_FILE ".scopeshelf"

typedef enum {
    DOUBT_NONE,
    DOUBT_APPEARED,
    DOUBT_CHANGED,
    DOUBT_VANISHED,
    DOUBT_VARIABLES
} Doubt;

typedef struct {
    char *path;     /* in a real folder; NULL if there is none, and none has vanished */
    char *text;     /* NULL if it has vanished */
    char *accepted; /* its text when it last applied; may be NULL */
    Doubt doubt;    /* why it needs the user's approval */
    Config layer;
} Project;

#define autoproject AUTO(project_free) Project

/* Finds the nearest one, from the current folder up, and reads it. */
bool project_find(const Host *host, const Ledger *ledger, Project *project, Error *error);
/* Remembers it as it now stands. */
bool project_accept(const Host *host, const Project *project, Error *error);
void project_free(Project *project);
