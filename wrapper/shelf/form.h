/* Rows that show and change the entries of a Config. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/shelf/dialog.h"

typedef enum {
    ROW_HEADING,
    ROW_NOTE,
    ROW_CHECKBOX,  /* ticked if the list of `key` has the value */
    ROW_INHERITED, /* ticked by another layer */
    ROW_RADIO,     /* chosen if the key has the value; a NULL value means unset */
    ROW_FIELD,     /* asks for the key's value */
    ROW_ADD,       /* asks for one more value for the key's list */
    ROW_NEXT,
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
void form_add_text(Form *form, RowKind kind, const char *text);
/* Adds a row for each value of `key` in `layer`, unless the value has one. */
void form_add_values(Form *form, RowKind kind, const Config *layer, Key key, const char *suffix);
void form_free(Form *form);

/* Returns the number of rows that can be selected. */
size_t form_lay_out(const Form *form, const Config *draft, Lines *lines);
const Row *form_row(const Form *form, size_t selected);
/* Ticks, unticks or chooses the row, as Space does. */
void form_toggle(const Row *row, Config *draft);
/* Puts what the user has typed for a row into the draft. */
bool form_enter(const Machine *machine, const Row *row, const char *text, Config *draft,
                Error *error);
bool form_takes_path(Key key);
