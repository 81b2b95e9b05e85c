#include "banner/card.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/text.h"

enum {
    MAX_WIDTH = 76,
    FRAME_COLUMNS = 4,
    FRAME_ROWS = 2
};

/* A card sets and resets its colours, as the program may have changed them to hide its text. */
#define RESET_PALETTE "\033]104;16;231;220;250\033\\"
#define PLAIN "\033[0;38;5;231;48;5;16m"
#define STRONG "\033[0;1;38;5;220;48;5;16m"
#define FAINT "\033[0;38;5;250;48;5;16m"
#define SELECTED "\033[0;1;38;5;16;48;5;220m"

typedef struct {
    const char *style;
    char *text;
} Row;

typedef struct {
    Row *items;
    size_t count;
    size_t width;
} Rows;

/* Where to wrap: after the last space that fits, or else after the last character that does. */
static size_t break_position(const char *text, size_t width, bool at_spaces)
{
    const size_t length = page_fitting(text, width);
    for (size_t end = length; at_spaces && text[length] != '\0' && end > 0; end--)
        if (text[end - 1] == ' ')
            return end;
    return length > 0 ? length : text_decode(text, &(uint32_t){0});
}

static void add_wrapped(Rows *rows, const char *style, const char *label, const char *text,
                        bool at_spaces)
{
    autofree char *shown = text_escape(text);
    const char *rest = shown;
    const int indent = (int)strlen(label);
    do {
        const size_t length =
            break_position(rest, rows->width - MIN(strlen(label), rows->width), at_spaces);
        PUSH(rows, (Row){style, xasprintf("%-*s%.*s", indent, rest == shown ? label : "",
                                          (int)length, rest)});
        rest += length;
    } while (*rest != '\0');
}

static void rows_free(Rows *rows)
{
    EACH(row, rows)
        free(row->text);
    free(rows->items);
    *rows = (Rows){.width = rows->width};
}

static void lay_out(const Card *card, bool spacious, Rows *rows)
{
    add_wrapped(rows, PLAIN, "scopeshelf: ", card->title, true);
    if (spacious)
        add_wrapped(rows, PLAIN, "", "", true);
    add_wrapped(rows, STRONG, "  ", card->subject, false);
    if (spacious)
        add_wrapped(rows, FAINT, "", "", true);
    for (size_t i = 0; spacious && i < card->notes.count; i++)
        add_wrapped(rows, FAINT, "", card->notes.items[i], true);
    if (spacious && card->notes.count > 0)
        add_wrapped(rows, FAINT, "", "", true);
    for (size_t number = 1; number <= card->choices.count; number++) {
        autofree char *label = xasprintf("%s %zu  ", number == card->selected ? ">" : " ", number);
        add_wrapped(rows, number == card->selected ? SELECTED : PLAIN, label,
                    card->choices.items[number - 1], true);
    }
    if (spacious)
        add_wrapped(rows, PLAIN, "", "", true);
    add_wrapped(rows, FAINT, "",
                card->listening ? _("A number or the arrows, then Enter. Esc denies.")
                                : _("One moment..."),
                true);
}

static void draw_edge(Buffer *screen, size_t row, size_t column, size_t width, const char *left,
                      const char *right)
{
    buffer_printf(screen, "\033[%zu;%zuH" FAINT "%s", row, column, left);
    for (size_t i = 0; i < width + 2; i++)
        buffer_add(screen, "─");
    buffer_add(screen, right);
}

char *card_render(const Card *card, CardSize size, bool *fits)
{
    AUTO(rows_free)
    Rows rows = {.width = MIN(MAX(size.columns, FRAME_COLUMNS + 1) - FRAME_COLUMNS,
                              MAX_WIDTH - FRAME_COLUMNS)};
    lay_out(card, true, &rows);
    if (rows.count + FRAME_ROWS > size.rows) {
        rows_free(&rows);
        lay_out(card, false, &rows);
    }
    *fits = rows.count + FRAME_ROWS <= size.rows;
    if (!*fits) {
        rows_free(&rows);
        add_wrapped(&rows, PLAIN, "",
                    _("scopeshelf has a question. Enlarge the window, or deny with Esc."), true);
    }

    const size_t top = 1 + (size.rows - MIN(size.rows, rows.count + FRAME_ROWS)) / 2;
    const size_t left = 1 + (size.columns - MIN(size.columns, rows.width + FRAME_COLUMNS)) / 2;
    Buffer screen = {0};
    buffer_add(&screen, "\033[?2026h" RESET_PALETTE "\033[0m\033[2J");
    draw_edge(&screen, top, left, rows.width, "╭", "╮");
    for (size_t i = 0; i < rows.count; i++) {
        const Row *row = &rows.items[i];
        buffer_printf(&screen, "\033[%zu;%zuH" FAINT "│ %s%s%*s" FAINT " │", top + 1 + i, left,
                      row->style, row->text,
                      (int)(rows.width - MIN(rows.width, page_cells(row->text))), "");
    }
    draw_edge(&screen, top + 1 + rows.count, left, rows.width, "╰", "╯");
    buffer_add(&screen, "\033[0m\033[?2026l");
    return buffer_finish(&screen);
}
