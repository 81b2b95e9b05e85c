/* What a survey has found out about the paths that the layers name. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    char *given; /* absolute */
    char *real;  /* with links resolved, as far as it exists */
    FileId file_id;
    int error; /* why it is missing */
    Links links;
} ResolvedPath;

typedef enum {
    NEED_OPTIONAL,  /* left out if it cannot be granted */
    NEED_REQUIRED,  /* the start is refused if it cannot */
    NEED_IF_HIDDEN, /* optional, and left out where other rules show the path anyway */
} Need;

/* A rule that is asked for. */
typedef struct {
    ResolvedPath path;
    Zone zone;
    Purpose purpose;
    Origin origin;
    Need need;
    char *derived_from; /* the real path of the file that named it, if it is not a layer */
    const char *first_derived_from; /* interned: the file that has included that one; or NULL */
    const char *within;             /* interned: the real folder that it may not leave; or NULL */
    const char *naming;             /* these three are as in a Rule */
    const char *pattern;
    const char *kept_in;
    bool is_record;        /* its links name trusted projects, and so are not followed */
    bool links_are_pinned; /* no link on the way can be replaced, even in a writable grant */
} Candidate;

typedef struct {
    char *path;
    List folders; /* the earlier grants through which a sandbox could write it */
} Taint;

typedef struct {
    struct {
        Candidate *items;
        size_t count;
    } candidates;    /* of two on the same path, the later wins */
    List homes;      /* real: $HOME, the account's home, and their other mounts */
    List lock_files; /* existing ones, such as Gemfile.lock, which are no temporary lock */
    Watches watches; /* they count only where they turn out to be writable */
    List command_keys;
    List distrusted; /* git folders that the workspace names, but that do not name it */
    struct {
        Taint *items;
        size_t count;
    } taints; /* of every link and file that a candidate depends on */
    struct {
        ResolvedPath *items;
        size_t count;
    } loaded;                  /* by the shell's startup files */
    const char *private_store; /* interned: where the sandbox's own data is kept; or NULL */
    bool can_overlay;          /* its file system can hold the changes to read-only folders */
    const char *only_required; /* borrowed; if set, no other grant can refuse the start */
    List *left_out;            /* borrowed; receives why each optional grant is not made */
} Facts;

/* Whether it asks to show the machine's files, and so must be admitted. */
bool candidate_is_grant(const Candidate *candidate);
/* Whether the path, or a link on the way to it, lies within the real path `top`. */
bool resolved_path_crosses(const ResolvedPath *resolved, const char *top);
void resolved_path_free(ResolvedPath *resolved);
void facts_free(Facts *facts);
