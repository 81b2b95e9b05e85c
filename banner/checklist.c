#include "banner/checklist.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/text.h"

enum {
    MARK_CELLS = 6, /* "> [x] " */
    MIN_LABEL_CELLS = 14,
    MIN_BODY_ROWS = 3,
    ROWS_FOR_TITLE = 14,
    MAX_WIDTH = 100
};

typedef struct {
    Tone tone;
    char *text;
    const CheckItem *item; /* NULL for a heading or an empty line */
} Line;

typedef struct {
    Line *items;
    size_t count;
    size_t width;
} Lines;

static void lines_free(Lines *lines)
{
    EACH(line, lines)
        free(line->text);
    free(lines->items);
}

static void add_words(Lines *lines, Tone tone, const char *text)
{
    Page page = {.width = lines->width};
    page_words(&page, TONE_PLAIN, 0, text);
    autofree char *wrapped = buffer_finish(&page.text);
    autolist rows = list_split(wrapped, "\n");
    EACH(row, &rows)
        PUSH(lines, (Line){tone, xstrndup(*row, page_fitting(*row, lines->width)), NULL});
}

/* The middle is left out, since both the folder and the name say something about a path. */
static char *shorten(const char *text, size_t width)
{
    const size_t cells = page_cells(text);
    if (cells <= width)
        return xstrdup(text);
    const size_t head = page_fitting(text, width / 3);
    const size_t tail_cells = width - width / 3 - strlen("...");
    return xasprintf("%.*s...%s", (int)head, text,
                     text + page_fitting(text, cells - tail_cells + 1));
}

/* The item at the cursor takes up to `rows` lines, so that all of its name can be read. */
static void add_item(Lines *lines, const CheckItem *item, bool at_cursor, size_t rows)
{
    static const char *const marks[2][2] = {{"[ ]", "[x]"}, {"( )", "(*)"}};
    const size_t width = lines->width - MARK_CELLS;
    const size_t room = at_cursor ? (width - 1) * rows : width;
    autofree char *note = item->note ? xasprintf("  (%s)", item->note) : xstrdup("");
    if (page_cells(note) + MIN_LABEL_CELLS > room)
        *note = '\0';
    autofree char *escaped = text_escape(item->label);
    autofree char *label = shorten(escaped, room - page_cells(note));
    autofree char *text = xasprintf("%s%s", label, note);
    autofree char *mark =
        xasprintf("%c %s ", at_cursor ? '>' : ' ', marks[item->exclusive][item->ticked]);
    const Tone tone = at_cursor ? TONE_CALM : item->note ? TONE_WARNING : TONE_PLAIN;
    for (const char *rest = text; *rest != '\0'; rest += page_fitting(rest, width))
        PUSH(lines, (Line){tone,
                           xasprintf("%*s%.*s", MARK_CELLS, rest == text ? mark : "",
                                     (int)page_fitting(rest, width), rest),
                           item});
}

static void lay_out(const Checklist *list, size_t rows, Lines *lines)
{
    EACH(item, list) {
        if (item > list->items && item->heading != item[-1].heading)
            PUSH(lines, (Line){TONE_PLAIN, xstrdup(""), NULL});
        if (item == list->items || item->heading != item[-1].heading)
            add_words(lines, TONE_STRONG, item->heading);
        add_item(lines, item, item == &list->items[list->cursor], rows - 1);
    }
}

/* Keeps the item at the cursor in view, with the line above it, or else its whole heading. */
static void scroll(Checklist *list, const Lines *body, size_t rows)
{
    const CheckItem *wanted = &list->items[list->cursor];
    size_t first = 0;
    while (first < body->count && body->items[first].item != wanted)
        first++;
    size_t end = first;
    while (end < body->count && body->items[end].item == wanted)
        end++;
    first -= first > 0;
    while (first > 0 && first < body->count && body->items[first - 1].tone == TONE_STRONG &&
           body->items[first].tone == TONE_STRONG)
        first--;
    list->top = MIN(MIN(list->top, first), body->count - MIN(body->count, rows));
    list->top = MAX(list->top, end - MIN(end, rows));
}

static void add_body(Checklist *list, size_t rows, Lines *screen)
{
    AUTO(lines_free) Lines body = {.width = screen->width};
    lay_out(list, rows, &body);
    scroll(list, &body, rows);
    const size_t end = MIN(body.count, list->top + rows);
    size_t shown = 0;
    const CheckItem *last = NULL;
    for (const Line *line = body.items + list->top; line < body.items + end; line++) {
        /* In the middle of a long group, the first line repeats its heading. */
        if (line == body.items + list->top && line->item != NULL && line[1].item != NULL) {
            PUSH(screen, (Line){TONE_STRONG, shorten(line->item->heading, screen->width), NULL});
            continue;
        }
        shown += line->item != NULL && line->item != last;
        last = line->item ? line->item : last;
        PUSH(screen, (Line){line->tone, xstrdup(line->text), NULL});
    }
    const size_t below = (size_t)(list->items + list->count - 1 - last);
    autofree char *more =
        xasprintf(_("%zu more above, %zu more below"), list->count - shown - below, below);
    PUSH(screen,
         (Line){TONE_WARNING, shorten(shown < list->count ? more : "", screen->width), NULL});
}

static void draw(Buffer *bytes, const Lines *lines, size_t *row, size_t rows, bool colour)
{
    for (size_t i = 0; i < lines->count && *row < rows; i++) {
        Page page = {.colour = colour};
        page_words(&page, lines->items[i].tone, 0, lines->items[i].text);
        autofree char *text = buffer_finish(&page.text);
        buffer_printf(bytes, "\033[%zuH\033[2K%s", ++*row, text);
    }
}

char *checklist_render(Checklist *list, CardSize size, bool colour, bool *fits)
{
    /* The last column stays empty, as terminals differ in when they wrap. */
    const size_t width = MIN(MAX(size.columns, 2) - 1, MAX_WIDTH);
    AUTO(lines_free) Lines screen = {.width = width};
    AUTO(lines_free) Lines keys = {.width = width};
    if (size.rows >= ROWS_FOR_TITLE) {
        add_words(&screen, TONE_PLAIN, _("scopeshelf: before this shell starts"));
        PUSH(&screen, (Line){TONE_PLAIN, xstrdup(""), NULL});
    }
    add_words(&keys, TONE_PLAIN,
              size.rows >= ROWS_FOR_TITLE && list->count > size.rows / 2
                  ? _("Arrows move. Space ticks, + all, - none. Enter starts. Esc skips this.")
                  : _("Arrows move. Space ticks. Enter starts. Esc skips this."));
    const size_t taken = screen.count + 1 + keys.count;
    *fits = width >= MARK_CELLS + MIN_LABEL_CELLS && size.rows >= taken + MIN_BODY_ROWS;
    if (*fits)
        add_body(list, size.rows - taken, &screen);
    if (!*fits || !list->listening) {
        lines_free(&keys);
        keys = (Lines){.width = width};
        add_words(&keys, TONE_PLAIN,
                  *fits ? _("One moment...") : _("Enlarge the window, or skip this with Esc."));
    }
    Buffer bytes = {0};
    size_t row = 0;
    buffer_add(&bytes, "\033[0m");
    draw(&bytes, &screen, &row, size.rows, colour);
    draw(&bytes, &keys, &row, size.rows, colour);
    buffer_add(&bytes, "\033[J");
    return buffer_finish(&bytes);
}

void checklist_move(Checklist *list, long steps)
{
    list->cursor = (size_t)MAX(0, MIN((long)list->cursor + steps, (long)list->count - 1));
}

static void tick_group(Checklist *list, bool ticked)
{
    EACH(item, list)
        if (item->heading == list->items[list->cursor].heading)
            item->ticked = ticked;
}

void checklist_toggle(Checklist *list)
{
    CheckItem *item = &list->items[list->cursor];
    if (item->exclusive)
        tick_group(list, false);
    item->ticked = !item->ticked;
}

/* An item with a note has a reason to be left off, so it is only ticked by itself. */
void checklist_set_group(Checklist *list, bool ticked)
{
    EACH(item, list)
        if (item->heading == list->items[list->cursor].heading && !item->exclusive &&
            !(ticked && item->note != NULL))
            item->ticked = ticked;
}

void checklist_free(Checklist *list)
{
    EACH(item, list) {
        free(item->label);
        free(item->value);
    }
    free(list->items);
    *list = (Checklist){0};
}
