/* Small screens that ask or show one thing. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/shelf/display.h"

/* Returns the number of the choice, counted from 1, or 0 for Esc. */
size_t dialog_choose(const char *title, const List *choices);
/* Shows a text, scrolled to its end. */
void dialog_show(const char *title, const char *text);

typedef struct {
    const char *label;
    const char *text;     /* what the input starts with */
    const Machine *paths; /* if not NULL, Tab completes paths */
} Prompt;

/* Reads a line of input below the given screen. Returns NULL for Esc. The caller frees it. */
char *dialog_read(View view, const Lines *lines, Prompt prompt);
