/*
 * Runs inside, in front of the real git, and has no more rights than that. It asks for the folder
 * of a worktree before git changes anything, and then runs git in the way that this system needs.
 */
#pragma once

#include "base/error.h"

int git_command_main(char **words, Error *error);
