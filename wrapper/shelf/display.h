/* The one layout of every screen: a title, lines that scroll, a message and the keys. */
#pragma once

#include "banner/page.h"

/* The keys that display_key() returns. Any other key is returned as its byte. */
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
/* How many cells wide a line can be. */
size_t display_width(void);
/* Scrolls so that the selected item shows. */
void display_draw(View *view, const Lines *lines);
/* Waits for a key. With `times_out`, it returns PRESS_NOTHING after a while. */
int display_key(bool times_out);
/* Whether the key is a byte of typed text. */
bool key_is_text(int key);
/* Moves the selection for an arrow or a page key, among `count` items. */
void display_move(View *view, int key, size_t count);

/* Escapes the text, and cuts or pads it to `width` cells. The caller frees it. */
char *text_fitted(const char *text, size_t width);
/* Takes ownership of `text`. A line that is too long is cut when it is drawn. */
void lines_take(Lines *lines, Tone tone, size_t item, char *text);
void lines_wrap(Lines *lines, Tone tone, const char *text);
void lines_free(Lines *lines);
