/* Compares a shell inside the sandbox with the same shell outside. */
#pragma once

#include "tests/support/screen.h"

/*
 * Starts the shell outside, then inside after accepting the checklist as it is offered.
 * Asserts that both have the same first screen, but for the mark, and the same aliases and
 * functions, among them `proof`. `prompt` ends the prompt, and must be on the line with the mark.
 */
void assert_same_shell(const char *shell, const char *prompt, const char *proof);
