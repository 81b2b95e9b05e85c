/* The one layout of every screen: a title, lines that scroll, a message and the keys. */
#pragma once

#include "banner/page.h"

/* Other keys are their bytes. */
enum {
    PRESS_TAB = '\t',
    PRESS_ENTER = '\r',
    PRESS_ESCAPE = 0x1b,
    PRESS_ERASE = 0x7f,
    PRESS_NOTHING = 0x100, /* time has passed, or the size has changed */
    PRESS_UP,
    PRESS_DOWN,
    PRESS_LEFT,
    PRESS_RIGHT,
    PRESS_PAGE_UP,
    PRESS_PAGE_DOWN,
};

typedef struct {
    Tone tone;
    size_t item; /* counts from 1; 0 for a line that cannot be selected */
    char *text;
} Line;

typedef struct {
    Line *items;
    size_t count;
} Lines;

#define autolines AUTO(lines_free) Lines

typedef struct {
    const char *title;
    const char *keys;
    const char *message; /* may be NULL */
    const char *input;   /* if not NULL, it follows the message, with the cursor */
    size_t selected;
    size_t top;
} View;

bool display_begin(Error *error);
void display_end(void);
/* The cells that a line can take. */
size_t display_width(void);
/* Scrolls so that the selected item shows. */
void display_draw(View *view, const Lines *lines);
/* With `ticking`, it gives PRESS_NOTHING now and then. */
int display_key(bool ticking);
/* Moves the selection for an arrow or a page key, among `count` items. */
void display_move(View *view, int key, size_t count);

/* Harmless, and exactly `width` cells wide. The caller frees it. */
char *text_fitted(const char *text, size_t width);
/* Takes `text`, which is cut where it is too long. */
void lines_take(Lines *lines, Tone tone, size_t item, char *text);
void lines_wrap(Lines *lines, Tone tone, const char *text);
void lines_free(Lines *lines);
