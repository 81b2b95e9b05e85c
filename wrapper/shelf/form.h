/* Rows that show and change the entries of a Config. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/shelf/dialog.h"

typedef enum {
    ROW_HEADING,
    ROW_NOTE,
    ROW_TICK,  /* whether a list has the value */
    ROW_GIVEN, /* ticked by another layer */
    ROW_PICK,  /* whether the key has the value; NULL stands for none */
    ROW_FIELD, /* asks for the key's value */
    ROW_ADD,   /* asks for one more */
    ROW_FORWARD,
} RowKind;

typedef struct {
    RowKind kind;
    Key key;
    char *value;
    char *label;
} Row;

typedef struct {
    Row *items;
    size_t count;
} Form;

#define autoform AUTO(form_free) Form

void form_add(Form *form, RowKind kind, Key key, const char *value, const char *label);
void form_say(Form *form, RowKind kind, const char *text);
/* A row for each value of `key` in `layer` that has none yet. */
void form_add_values(Form *form, RowKind kind, const Config *layer, Key key, const char *suffix);
void form_free(Form *form);

/* Gives the number of rows that can be selected. */
size_t form_lay_out(const Form *form, const Config *draft, Lines *lines);
const Row *form_row(const Form *form, size_t selected);
/* What Space does. */
void form_toggle(const Row *row, Config *draft);
/* Puts what the user has typed for a row into the draft. */
bool form_enter(const Machine *machine, const Row *row, const char *text, Config *draft,
                Error *error);
bool form_takes_path(Key key);
