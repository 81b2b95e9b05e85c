/* Gives a running sandbox the paths and sockets of a feature, or takes them away. Both block. */
#pragma once

#include "wrapper/policy/live.h"
#include "wrapper/sandbox/sandbox.h"

typedef struct {
    Sandbox *sandbox;
    const Session *session;
    Scope *scope; /* also after a failure, it ends up saying what the sandbox has */
    const char *name;
    Error *error;
} LiveFeature;

bool live_feature_allow(const LiveFeature *feature, const Proposal *proposal);
bool live_feature_revoke(const LiveFeature *feature);
/* The rules that a revocation would lead to. */
Scope live_feature_without(const LiveFeature *feature);
