/* Where a shell could work, if its command line leaves that open. */
#pragma once

#include "wrapper/policy/policy.h"

typedef struct {
    char *label;
    char *launcher; /* NULL keeps that of the command line, if it has one */
    char *folder;   /* real; NULL keeps the workspace that the layers name */
} Place;

typedef struct {
    Place *items;
    size_t count;
} Places;

/* The likeliest comes first. Needs only policy_read(). */
Places places_find(const Policy *policy);
void places_free(Places *places);
/*
 * If the launcher chose the workspace, and the user stands in another worktree of its repository:
 * the same folder in that worktree. Otherwise NULL.
 */
char *place_in_current_worktree(const Policy *policy);
/* The real workspace that a launcher names, or NULL. */
char *place_of_launcher(const Policy *policy, const Config *launcher);
