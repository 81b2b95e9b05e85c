/* Shared by the files that make up profile_make(). */
#pragma once

#include "base/buffer.h"
#include "wrapper/scope/scope.h"

typedef struct {
    const Scope *scope;
    Buffer text;
    List paths; /* the values of PATH_1, PATH_2 and so on */
} Writer;

/* Starts a section with a comment. */
void write_heading(Writer *writer, const char *heading);
/* Adds `(FILTER (param "PATH_n"))`. */
void write_filter(Writer *writer, const char *filter, const char *path);
/* Adds one rule for all these literal paths, and none for an empty list, which would match all. */
void write_literals(Writer *writer, const char *action, const List *paths);

void write_files(Writer *writer);
void write_network(Writer *writer);
