/* Which of a sandbox's refused file calls are worth the user's attention. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    char *path;  /* real */
    char *grant; /* what a grant would have to name; NULL if none can open it */
    char *asked; /* the path as the program has it */
    bool writes;
    bool is_absent; /* it is blocked, and would fail outside too. The sandbox must not learn that */
    bool is_probe;  /* the caller sets this */
} Denial;

/* False if the scope allows the call, if it would fail outside too, or if it is routine. */
bool denial_judge(const Scope *scope, const char *path, bool writes, Denial *denial);
/*
 * For a call like stat(2). False if the sandbox shows something else at that path, or if it is a
 * dot file that is not blocked: programs look for those all the time.
 */
bool denial_of_stat_matters(const Scope *scope, const char *path);
/* Whether tools look for this real path in every folder above a project. */
bool denial_is_probe(const Scope *scope, const char *path);
/* Whether opening it is deliberate enough to ask about: a document or folder that can be granted.
 */
bool denial_deserves_card(const Scope *scope, const Denial *denial);
void denial_free(Denial *denial);
