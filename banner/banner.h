/* The few lines that greet a sandboxed shell. Paths arrive as they should be shown. */
#pragma once

#include "banner/page.h"

typedef enum {
    BANNER_NETWORK_OPEN,
    BANNER_NETWORK_FILTER,
    BANNER_NETWORK_OFF
} BannerNetwork;

enum {
    BANNER_VALUE_COLUMN = 14
};

/* A label with the paths or names that it applies to. */
typedef struct {
    const char *label; /* translated, with its colon */
    Tone tone;
    List items;
} Remark;

typedef struct {
    const char *label;
    const char *shell;
    List writable; /* the workspace first */
    List read_only;
    char *added_workspace; /* NULL if the workspace was a grant anyway */
    BannerNetwork network;
    List hosts;
    struct {
        Remark *items;
        size_t count;
    } remarks;
} Banner;

/* Adds `item` to the remark with this label, creating it if need be. */
void banner_remark(Banner *banner, const char *label, Tone tone, const char *item);
void banner_free(Banner *banner);

/* The greeting, with long lists cut short. */
void banner_render(const Banner *banner, Page *page);
/* The same facts in full and without the greeting, for reports. */
void banner_render_facts(const Banner *banner, Page *page);
/* One labelled row, in line with the banner's. */
void banner_row(Page *page, const char *label, Tone tone, const List *items);
