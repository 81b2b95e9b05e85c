/* Finding the rule that makes Seatbelt refuse a profile, since it refuses the whole. No I/O. */
#pragma once

#include "wrapper/seatbelt/profile.h"

/* Whether the system compiles this profile. */
typedef bool ProfileTest(const Profile *profile);

/*
 * Takes out what `accepts` refuses, and adds it to `left_out`. That can be a rule that allows, or
 * the errno of a denial, so the profile never gets weaker. False, naming it, for anything else.
 */
bool profile_mend(Profile *profile, ProfileTest *accepts, List *left_out, Error *error);
