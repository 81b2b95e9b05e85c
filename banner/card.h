/* A question that fills the window. Whatever is in it is made harmless. No I/O. */
#pragma once

#include "base/list.h"

typedef struct {
    const char *title;
    const char *subject; /* is shown whole, or the card takes no answer */
    List notes;
    List choices;    /* numbered from 1 */
    size_t selected; /* 0 for none */
    bool listening;
} Card;

typedef struct {
    size_t rows;
    size_t columns;
} CardSize;

/* The bytes that draw it. `*fits` says whether the subject and all choices are on the screen. */
char *card_render(const Card *card, CardSize size, bool *fits);
