/* Small screens that ask or show one thing. */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/shelf/display.h"

/* The number of the choice, from 1; or 0 for Esc. */
size_t dialog_choose(const char *title, const List *choices);
/* Shows the end of a text first. */
void dialog_show(const char *title, const char *text);

typedef struct {
    const char *label;
    const char *text;     /* to begin with */
    const Machine *paths; /* if not NULL, Tab completes paths */
} Prompt;

/* Reads a line below a screen that stays. NULL for Esc. The caller frees it. */
char *dialog_read(View view, const Lines *lines, Prompt prompt);
