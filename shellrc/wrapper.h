/* A wrapper script that comes before the real program on PATH. */
#pragma once

#include "base/list.h"

/* It prints `hint` unless that is NULL, then runs the real program with `arguments` put first. */
char *wrapper_script(const char *program, const char *hint, const List *arguments);
