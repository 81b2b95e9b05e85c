/* Carries out a plan in the sandbox's mount namespace. Only for a process of its own. */
#pragma once

#include "base/error.h"
#include "wrapper/mounts/plan.h"

/* The two mount namespaces between which that process moves. */
typedef struct {
    int machine; /* a copy that follows the machine's own */
    int sandbox;
    int process;   /* its folder in the machine's /proc */
    int mountinfo; /* of the sandbox, once it has been there */
} Namespaces;

typedef struct {
    size_t step; /* that failed; the plan's count if it was none in particular */
    int error;   /* 0 on success */
} MountResult;

/* Takes every right in the sandbox's namespaces, and ends up in the machine's view. */
bool namespaces_open(Namespaces *namespaces, int mount_namespace);
bool namespace_enter(int view);

/* After bubblewrap, and before any command. */
MountResult mounts_attach(const Plan *plan, const Namespaces *namespaces);
/* In a running sandbox: puts the plan's mount at `path`, with all below it, over what is there. */
MountResult mounts_graft(const Plan *plan, const char *path, const Namespaces *namespaces);
/*
 * What the machine mounts in the read-only system after bubblewrap's start arrives with its own
 * rights. This makes all of that read-only. It runs in the sandbox's view.
 */
void mounts_seal_new(const Scope *scope, const Namespaces *namespaces);

/* Returns false. */
bool mounts_explain(const Plan *plan, MountResult outcome, Error *error);
