/* Makes or changes a launcher, or the defaults for all of them, step by step. */
#pragma once

#include "wrapper/shelf/form.h"
#include "wrapper/shelf/shelf.h"

typedef struct {
    const Shelf *shelf;
    bool is_defaults;
    char *short_name; /* NULL for a new launcher */
    char *path;
    char *original; /* the file's text; NULL if there is none */
    Config draft;
    Config seen;     /* all that the draft has had, so that an unticked row stays */
    Config defaults; /* empty while they are what is edited */
    char *traced_shell;
    List traced;
} Editor;

/* `short_name` is NULL for a new one. Gives the short name if it has saved; the caller frees it. */
char *editor_run(const Shelf *shelf, const char *short_name);
void editor_run_defaults(const Shelf *shelf);

/* What a start with the draft would give. */
bool editor_resolve(const Editor *editor, Scope *scope, Error *error);

/* Each adds the rows of one step. */
void step_terminal(Editor *editor, Form *form);
void step_name(Editor *editor, Form *form);
void step_grants(Editor *editor, Form *form);
void step_shell(Editor *editor, Form *form);
