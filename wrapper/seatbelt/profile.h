/*
 * A Scope as a Seatbelt profile. No I/O, so it is built and tested on every system.
 *
 * For each operation, Seatbelt takes the last of its filtered rules that matches, then its
 * unfiltered rule, and then does the same for the wildcard above it. The text is ordered for that.
 */
#pragma once

#include "base/error.h"
#include "wrapper/scope/backend_info.h"
#include "wrapper/scope/scope.h"

typedef struct {
    char *text;        /* holds no path of the user's */
    List parameters;   /* NAME=VALUE; Seatbelt never parses a value */
    size_t own_length; /* of the text before the user's own rules */
} Profile;

#define autoprofile AUTO(profile_free) Profile

/* False, with the reason, if the system would not take it. */
bool profile_make(const Scope *scope, Profile *profile, Error *error);
Profile profile_for_gate(const char *binary);
void profile_free(Profile *profile);

/* The places of a sandbox called `name`, which keeps its own files in the real `temp_folder`. */
BackendInfo seatbelt_backend_info(const char *temp_folder, const char *name, uid_t user);
