/*
 * Changes to a running sandbox. A path is granted in three steps: policy_propose() checks it,
 * policy_commit() stores it, and policy_apply() gives the Scope for the back end to enforce.
 *
 * The functions for paths use the disk, so the supervisor calls them off its event loop, each with
 * a Scope that no other thread changes.
 */
#pragma once

#include "wrapper/policy/policy.h"

typedef struct {
    char *path;
    List paths;     /* instead, those of a feature that the sandbox lacks */
    Links links;    /* and the links that a start would have only with it */
    FileId file_id; /* of what is there now */
    Scope fresh;    /* what a start with this grant would have now */
    Scope next;     /* the running scope with this grant */
} Proposal;

#define autoproposal AUTO(proposal_free) Proposal

/* False, with the reason, unless a start would grant this real path without a warning. */
bool policy_propose(const Policy *policy, const Scope *running, const Entry *grant,
                    Proposal *proposal, Error *error);
/* Likewise for a feature that consists of paths and sockets. */
bool policy_propose_feature(const Policy *policy, const Scope *running, const Entry *entry,
                            Proposal *proposal, Error *error);
bool policy_may_revoke_feature(const Policy *policy, const Scope *running, const Entry *entry,
                               Error *error);
bool policy_commit(const Policy *policy, const Proposal *proposal, Error *error);
/* Adds to the taint log what it lacks of this scope. */
bool policy_record(const Policy *policy, const Scope *scope, Error *error);
/* Since the proposal, `scope` may have lost grants, but may not have gained any. */
void policy_apply(Scope *scope, const Proposal *proposal);
void proposal_free(Proposal *proposal);
/* Blocks a match of `pattern`, or without one a socket. False if that changes nothing. */
bool policy_block_match(Scope *scope, const ResolvedPath *match, Origin origin,
                        const char *pattern);
bool policy_revoke_path(Scope *scope, const char *path, Error *error);

/* A card does not show what has been revoked, so only `allow` `undoes_revocation`. */
bool policy_allow_host(Scope *scope, const char *host, bool undoes_revocation, Error *error);
bool policy_revoke_host(Scope *scope, const char *host, Error *error);
/* Changes `filter`, which is that of the running scope. */
bool policy_change_port(const Policy *policy, Filter *filter, const Entry *port, bool allows,
                        Error *error);

/* Adds a path or a host to the sandbox's launcher, for later starts. */
bool policy_save(const Policy *policy, const Entry *grant, Error *error);
