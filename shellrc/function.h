/* Finds the definitions of shell functions by their layout, which is quicker than reading them. */
#pragma once

#include "base/libc.h"
#include "shellrc/family.h"

typedef struct {
    char *name;
    char *body;
} Function;

/*
 * If a definition starts at *cursor, reads it and moves past it. It ends on its first line, or else
 * at the first "}", in fish "end", that is indented like that line. The body of fish's function
 * first sets the variables that name its arguments.
 */
bool function_read(const char **cursor, ShellFamily family, Function *function);
void function_free(Function *function);
