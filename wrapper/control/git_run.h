/* How git is run inside. The build picks one back end for git_run(). */
#pragma once

#include "base/list.h"

typedef struct {
    List words;       /* the first is the path of the real git */
    size_t command;   /* the index of the subcommand; words.count if there is none */
    char *folder;     /* where git works, after -C */
    char *git_folder; /* of that place; NULL if it has none */
    char *common;     /* real: the one that it shares with other worktrees */
} GitCall;

/* Gives a status as from waitpid(2), or becomes git. */
int git_run(const GitCall *call);

/* For git_run(). It never returns. */
_Noreturn void git_become(const GitCall *call);
/* Like fork(2), and passes the signals that would end the parent on to the child. */
pid_t git_fork(void);
int git_wait(pid_t child);
