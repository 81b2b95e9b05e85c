/* The one way from layers to path rules, for a start and for a live grant alike. */
#pragma once

#include "wrapper/policy/policy.h"

/* Expands presets and features, and blocks keys' files and the sign-in of agents not in use. */
bool rules_merge(const Policy *policy, const Layers *layers, Merged *merged, Error *error);
/*
 * Surveys the machine for the merged `config`, and adds the rules to `scope`. For a running
 * sandbox, `only_required` is the one grant that must succeed: the others may be gone by now.
 */
bool rules_make(const Policy *policy, const Config *config, const TaintLog *taint_log,
                const char *only_required, Scope *scope, Error *error);
