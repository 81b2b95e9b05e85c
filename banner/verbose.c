#include "banner/verbose.h"

#include "banner/page.h"
#include "base/clock.h"

enum {
    TEXT_COLUMN = 23
};

static int64_t began; /* 0 while it is off */
static int64_t last_step;

void verbose_switch(bool on)
{
    began = last_step = on ? clock_microseconds() : 0;
}

bool verbose_is_on(void)
{
    return began != 0;
}

void verbose_step(const char *step)
{
    if (!verbose_is_on())
        return;
    const int64_t now = clock_microseconds();
    autofree char *times = xasprintf("%.1f ms (+%.1f)", (double)(now - began) / 1000,
                                     (double)(now - last_step) / 1000);
    last_step = now;
    Page page = page_for(stderr);
    page_tab(&page, TEXT_COLUMN - 2 - MIN(page_cells(times), TEXT_COLUMN - 2));
    page_words(&page, TONE_CALM, 0, times);
    page_line(&page, TONE_PLAIN, TEXT_COLUMN, step);
    page_print(&page, stderr);
}

void verbose_list(const char *label, const List *items)
{
    if (!verbose_is_on() || items->count == 0)
        return;
    Page page = page_for(stderr);
    page_tab(&page, TEXT_COLUMN);
    page_words(&page, TONE_WARNING, TEXT_COLUMN, label);
    page_items(&page, TEXT_COLUMN + 2, items);
    page_end_line(&page);
    page_print(&page, stderr);
}
