/* Whether a sandbox can reach a path or a host, which rule decides that, and how to change it. */
#pragma once

#include "wrapper/machine/resolve.h"
#include "wrapper/policy/policy.h"

typedef struct {
    bool reachable;
    bool writable;
    ResolvedPath path;         /* for a path */
    Verdict verdict;           /* for a path */
    const HostRule *host_rule; /* for a host; NULL if no rule of the filter matches */
    char *rule;                /* the deciding rule in words; the texts below may be NULL */
    char *note;
    char *hint;
    char *request; /* the command that asks for it from inside */
} Explanation;

/* `inside` says that this process runs in the sandbox of `scope`. The path is absolute. */
Explanation explain_path(const Machine *machine, const Scope *scope, bool inside, const char *path);
/* `subject` is a host or a URL. False if the filter is on and it is neither. */
bool explain_host(const Machine *machine, const Scope *scope, bool inside, const char *subject,
                  Explanation *answer);
void explanation_free(Explanation *answer);

/* If the command that failed to start inside exists outside, adds a line that says why. */
void explain_missing_program(const Policy *policy, Error *error);
