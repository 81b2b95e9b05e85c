/* Agents rewrite their settings all the time, so only the keys that name commands count. */
#pragma once

#include "base/list.h"

/*
 * The part of a JSON or TOML file that lies under any of these keys. The caller frees it. With
 * "!$PWD.KEY" among them, KEY does not count directly in a JSON member that is named `folder`.
 */
char *command_keys_extract(const char *text, bool is_toml, const List *keys, const char *folder);
