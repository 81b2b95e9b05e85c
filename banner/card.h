/* A question that fills the window. All text in it passes through text_escape(). No I/O. */
#pragma once

#include "base/list.h"

typedef struct {
    const char *title;
    const char *subject; /* unless all of it is visible, the card takes no answer */
    List notes;
    List choices;    /* numbered from 1 */
    size_t selected; /* 0 for none */
    bool listening;
} Card;

typedef struct {
    size_t rows;
    size_t columns;
} CardSize;

/* The bytes that draw the card. `*fits` says whether the subject and all choices are visible. */
char *card_render(const Card *card, CardSize size, bool *fits);
