/* The steps of the editor, and the state that they show. */
#pragma once

#include "wrapper/scope/scope.h"
#include "wrapper/shelf/form.h"

typedef struct {
    const Machine *machine;
    const List *terminals; /* the names of those that are installed */
    bool is_defaults;
    char *short_name; /* NULL for a new launcher */
    char *path;
    char *original; /* the file's text; NULL if there is none */
    Config draft;
    Config seen;     /* every entry that the draft has had, so that an unticked row stays */
    Config defaults; /* empty if the defaults themselves are being edited */
    char *traced_shell;
    List traced; /* the files that `traced_shell` loads */
} Editor;

/* Makes the scope that a start with the draft would have. */
bool draft_scope(const Editor *editor, Scope *scope, Error *error);

/* Each adds the rows of one step. */
void step_terminal(Editor *editor, Form *form);
void step_name(Editor *editor, Form *form);
void step_grants(Editor *editor, Form *form);
void step_shell(Editor *editor, Form *form);
