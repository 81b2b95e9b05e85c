/*
 * The project file. It is untrusted: a clone brings it, and a sandbox can write it. What the user
 * last accepted is kept out of the sandbox's reach, and compared at each start.
 */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/store/taint_log.h"

#define PROJECT_FILE ".scopeshelf"

typedef enum {
    APPROVAL_NOT_NEEDED,
    APPROVAL_APPEARED,
    APPROVAL_CHANGED,
    APPROVAL_VANISHED,
    APPROVAL_VARIABLES
} ApprovalReason;

typedef struct {
    char *path;     /* in a real folder; NULL if there is none, and none has vanished */
    char *text;     /* NULL if it has vanished */
    char *accepted; /* its text when it last applied; may be NULL */
    ApprovalReason approval_reason; /* why it needs the user's approval */
    Config layer;
} Project;

#define autoproject AUTO(project_free) Project

/* Finds the nearest one, from the current folder up, and reads it. */
bool project_find(const Machine *machine, const TaintLog *taint_log, Project *project,
                  Error *error);
/* Remembers it as it now stands. */
bool project_accept(const Machine *machine, const Project *project, Error *error);
/* Why it needs approval. The caller frees it. */
char *project_describe_reason(const Machine *machine, const Project *project);
/* The settings that differ from those accepted, as lines that start with "-" or "+". */
List project_describe_change(const Project *project);
void project_free(Project *project);
