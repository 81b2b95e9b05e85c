#include "banner/banner.h"

#include "banner/catalogue.h"
#include "base/text.h"

enum {
    MARGIN = 2,
    MAX_GREETING_ITEMS = 8
};

void banner_remark(Banner *banner, const char *label, Tone tone, const char *item)
{
    EACH(remark, &banner->remarks) {
        if (text_equal(remark->label, label)) {
            list_add_new(&remark->items, item);
            return;
        }
    }
    Remark remark = {.label = label, .tone = tone};
    list_add(&remark.items, item);
    PUSH(&banner->remarks, remark);
}

void banner_free(Banner *banner)
{
    list_free(&banner->writable);
    list_free(&banner->read_only);
    list_free(&banner->hosts);
    free(banner->added_workspace);
    EACH(remark, &banner->remarks)
        list_free(&remark->items);
    free(banner->remarks.items);
}

void banner_row(Page *page, const char *label, Tone tone, const List *items)
{
    page_tab(page, MARGIN);
    page_words(page, tone, MARGIN, label);
    page_tab(page, BANNER_VALUE_COLUMN);
    page_items(page, BANNER_VALUE_COLUMN, items);
    page_end_line(page);
}

static List shortened(const List *items, size_t max)
{
    List shown = {0};
    for (size_t i = 0; i < items->count && i < max; i++)
        list_add(&shown, items->items[i]);
    if (items->count > max)
        list_take(&shown, xasprintf(_("%zu more"), items->count - max));
    return shown;
}

static void render_facts(const Banner *banner, size_t max, Page *page)
{
    autolist writable = shortened(&banner->writable, max);
    list_add(&writable, _("a private temp folder"));
    banner_row(page, _("Writable:"), TONE_GOOD, &writable);

    autolist read_only = shortened(&banner->read_only, max);
    LIST_ADD(&read_only, _("the system"), _("your startup files and tools"));
    banner_row(page, _("Read-only:"), TONE_CALM, &read_only);

    if (banner->added_workspace != NULL) {
        autofree char *line =
            xasprintf(_("Working folder %s was added for this shell."), banner->added_workspace);
        page_line(page, TONE_PLAIN, MARGIN, line);
    }
    if (banner->network == BANNER_NETWORK_OFF)
        page_line(page, TONE_CALM, MARGIN, _("Network: blocked"));
    if (banner->network == BANNER_NETWORK_FILTER) {
        autolist hosts = shortened(&banner->hosts, max);
        banner_row(page, _("Network only to:"), TONE_CALM, &hosts);
    }
    EACH(remark, &banner->remarks) {
        autolist items = shortened(&remark->items, max);
        banner_row(page, remark->label, remark->tone, &items);
    }
}

void banner_render(const Banner *banner, Page *page)
{
    autofree char *title = xasprintf(_("Sandboxed shell %s (%s)."), banner->label, banner->shell);
    page_words(page, TONE_STRONG, MARGIN, title);
    page_words(page, TONE_PLAIN, MARGIN, _("Leave: exit. Details: scopeshelf scope"));
    page_end_line(page);
    render_facts(banner, MAX_GREETING_ITEMS, page);
}

void banner_render_facts(const Banner *banner, Page *page)
{
    render_facts(banner, SIZE_MAX, page);
}
