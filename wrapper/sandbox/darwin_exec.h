/* Apple's sandbox-exec, which applies a profile and then becomes a program. */
#pragma once

#include "wrapper/seatbelt/profile.h"

/* The start of a command that runs `binary` under the profile. */
List exec_command_for(const Profile *profile, const char *binary);
/* Whether that end of sandbox-exec means that Seatbelt has refused the profile. */
bool exec_refused_profile(int status, const char *error_output);
/* Has sandbox-exec say which rules it refuses, and tells the user of those that are left out. */
bool exec_mend_profile(Profile *profile, Error *error);
/* The cause of any other failure. Returns false. */
bool exec_explain(int status, const char *error_output, Error *error);
