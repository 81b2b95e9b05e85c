/* A list of things to tick that fills the window. All text passes through text_escape(). No I/O. */
#pragma once

#include "banner/card.h"

typedef struct {
    const char *heading; /* neighbours with the same one form a group */
    char *label;
    const char *note; /* may be NULL */
    bool exclusive;   /* exactly one of its group is ticked */
    bool ticked;
    size_t kind; /* this and the next are for the owner of the list */
    char *value;
} CheckItem;

typedef struct {
    CheckItem *items;
    size_t count;
    size_t cursor;
    size_t top; /* the first line that is shown */
    bool listening;
} Checklist;

#define autochecklist AUTO(checklist_free) Checklist

/* The bytes that draw it. `*fits` is false if the window is too small to show an item. */
char *checklist_render(Checklist *list, CardSize size, bool colour, bool *fits);
void checklist_move(Checklist *list, long steps);
/* Ticks or unticks the item at the cursor. */
void checklist_toggle(Checklist *list);
void checklist_set_group(Checklist *list, bool ticked);
void checklist_free(Checklist *list);
