/* What the name of a package manager's setting says about its value. */
#pragma once

#include "base/libc.h"

typedef enum {
    SETTING_UNKNOWN, /* only a switch or a small number is safe to show */
    SETTING_SECRET,
    SETTING_OUTSIDE, /* a folder to write in, which the sandbox has its own of */
    SETTING_ORDINARY,
    SETTING_ADDRESS,
    SETTING_PROXY,   /* an address that applies only under an open network */
    SETTING_PATH,    /* a file or folder that the tool cannot do without */
    SETTING_TABLE,   /* what it holds is ordinary, unless its name says otherwise */
    SETTING_ENTRIES, /* the user chooses the names in it, and its plain values are addresses */
} SettingKind;

SettingKind setting_kind(const char *name);
/* Whether `name` is one of the words in `patterns`, each of which may start or end with a *. */
bool name_matches(const char *name, const char *patterns);
