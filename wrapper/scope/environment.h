/* Which variables enter a sandbox. All lists hold NAME=VALUE. */
#pragma once

#include "wrapper/scope/scope.h"

/* Adds to `inside` what the layers pass on from `outside` or set themselves, in their order. */
void environment_apply(const Config *config, const List *outside, Network network, List *inside);

/* Whether a layer passes on the variable of this name. With `by_preset`, only presets count. */
bool environment_passes(const Config *config, const char *name, bool by_preset);

/*
 * Replaces a leading ~, and in a preset a leading $NAME, from `variables`. NULL if that variable
 * is not an absolute path. The caller frees the result.
 */
char *environment_expand(const Entry *entry, const char *text, const List *variables);
