/* An agent's list of settings grows with each release, so a preset names those that are harmless.
 */
#pragma once

#include "base/list.h"

/*
 * The part of a JSON or TOML file that lies under none of these keys. The caller frees it. A key is
 * written with dots, and each of its names is a shell pattern, or "$PWD" for `folder`.
 */
char *harmless_keys_remove(const char *text, bool is_toml, const List *keys, const char *folder);
