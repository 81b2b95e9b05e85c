/* Text laid out for a window. Whatever is added passes through text_escape(). */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

typedef enum {
    TONE_PLAIN,
    TONE_STRONG,
    TONE_GOOD,
    TONE_CALM,
    TONE_WARNING,
    TONE_BAD
} Tone;

typedef struct {
    Buffer text;
    size_t width; /* 0: lines are never broken */
    bool colour;
    size_t column;
} Page;

/* A page with the width of the terminal behind `stream`, coloured unless NO_COLOR is set. */
Page page_for(FILE *stream);
/* Writes the page out and frees it. */
void page_print(Page *page, FILE *stream);

/* Adds words to the current line. Where they do not fit, they go on at column `indent`. */
void page_words(Page *page, Tone tone, size_t indent, const char *text);
/* Likewise for items, with commas. An item is never broken, so that a path can be copied. */
void page_items(Page *page, size_t indent, const List *items);
/* Moves right to `column`. */
void page_tab(Page *page, size_t column);
void page_end_line(Page *page);
/* A whole line of words. */
void page_line(Page *page, Tone tone, size_t indent, const char *text);

/* The cells that `text` takes on a terminal. */
size_t page_cells(const char *text);

/* How many bytes of an escaped text fit into `width` cells. */
size_t page_fitting(const char *text, size_t width);

/* Makes the C library treat text as UTF-8, whatever the user's locale. */
void page_use_utf8(void);

/* "scopeshelf: cause" and its advice, on standard error. */
void say_error(const Error *error);
/* What say_error() would write. The caller frees it. */
char *say_format(const Error *error);
/* One "scopeshelf: ..." line on standard error. */
void say(const char *format, ...) PRINTF(1, 2);
