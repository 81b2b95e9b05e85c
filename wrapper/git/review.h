/* The changes to git's configuration and hooks that apply only in a sandbox, for the user to see.
 */
#pragma once

#include "wrapper/git/copies.h"

typedef struct {
    char *store;
    char *path; /* of the real file or folder */
    GitChange change;
} GitProposal;

typedef struct {
    GitProposal *items;
    size_t count;
} GitProposals;

/* Adds those of one store for the real paths within `folder`. */
void git_proposals_add(GitProposals *proposals, const char *store, const char *folder);
/* Whether all of a hook can be shown. */
bool git_proposal_is_text(const GitProposal *proposal);
/* Writes it to the real file, or else takes it out of the copy. See git_copy_explain() for errno.
 */
bool git_proposal_settle(const GitProposal *proposal, bool adopts);
void git_proposals_free(GitProposals *proposals);
