#include "wrapper/shelf/display.h"

#include <curses.h>

#include "banner/catalogue.h"
#include "base/text.h"

enum {
    GUTTER = 2,
    HEAD_ROWS = 2,
    MESSAGE_ROWS = 2,
    MIN_KEY_ROWS = 2,
    CARD_ROWS = 4,
    MIN_WIDTH = 20,
    DEFAULT_COLOUR = -1,
    INTERRUPT = 0x03,
    ESCAPE_MILLISECONDS = 50,
    REFRESH_MILLISECONDS = 2000
};

static const short colours[] = {
    [TONE_PLAIN] = DEFAULT_COLOUR, [TONE_STRONG] = DEFAULT_COLOUR, [TONE_GOOD] = COLOR_GREEN,
    [TONE_CALM] = COLOR_CYAN,      [TONE_WARNING] = COLOR_YELLOW,  [TONE_BAD] = COLOR_RED};

static const int presses[][2] = {
    {ERR, PRESS_NOTHING},       {KEY_UP, PRESS_UP},           {KEY_DOWN, PRESS_DOWN},
    {KEY_LEFT, PRESS_LEFT},     {KEY_BTAB, PRESS_LEFT},       {KEY_RIGHT, PRESS_RIGHT},
    {KEY_PPAGE, PRESS_PAGE_UP}, {KEY_NPAGE, PRESS_PAGE_DOWN}, {KEY_BACKSPACE, PRESS_ERASE},
    {'\b', PRESS_ERASE},        {KEY_ENTER, PRESS_ENTER},     {'\n', PRESS_ENTER},
    {INTERRUPT, PRESS_ESCAPE},
};

bool display_begin(Error *error)
{
    page_use_utf8();
    /* A terminal's terminfo entry is often missing on a machine that is reached by ssh. */
    if (newterm(NULL, stdout, stdin) == NULL && newterm("xterm", stdout, stdin) == NULL)
        return fail(error, "%s", _("this terminal cannot show the shelf; see scopeshelf --help"));
    /* A new window may be resized after ncurses has read its size and before ncurses listens. */
    raise(SIGWINCH);
    raw();
    noecho();
    nonl();
    keypad(stdscr, TRUE);
    set_escdelay(ESCAPE_MILLISECONDS);
    if (page_for(stdout).colour && has_colors() && start_color() == OK &&
        use_default_colors() == OK)
        for (size_t tone = 0; tone < COUNT(colours); tone++)
            if (colours[tone] != DEFAULT_COLOUR)
                init_pair((short)tone, colours[tone], DEFAULT_COLOUR);
    return true;
}

void display_end(void)
{
    endwin();
}

size_t display_width(void)
{
    return (size_t)MAX(COLS, MIN_WIDTH) - GUTTER - 1;
}

static int key_rows(const View *view)
{
    autolines keys = {0};
    lines_wrap(&keys, TONE_CALM, view->keys);
    const int spare = LINES - HEAD_ROWS - CARD_ROWS - MESSAGE_ROWS;
    return MAX(MIN((int)keys.count, spare), MIN_KEY_ROWS);
}

static size_t display_height(const View *view)
{
    const int left = LINES - HEAD_ROWS - MESSAGE_ROWS - key_rows(view);
    return (size_t)MAX(left, 1);
}

char *text_fitted(const char *text, size_t width)
{
    autofree char *shown = text_escape(text);
    const bool cut = page_cells(shown) > width;
    shown[page_fitting(shown, width - (cut && width > 0))] = '\0';
    const size_t cells = page_cells(shown) + cut;
    return xasprintf("%s%s%*s", shown, cut ? "…" : "", (int)(width - MIN(cells, width)), "");
}

static void put(size_t row, Tone tone, attr_t more, const char *gutter, const char *text)
{
    autofree char *fitted = text_fitted(text, display_width());
    mvaddstr((int)row, 0, gutter);
    attrset((int)(more | (tone == TONE_STRONG ? A_BOLD : (attr_t)COLOR_PAIR((int)tone))));
    mvaddstr((int)row, GUTTER, fitted);
    attrset(A_NORMAL);
}

static void scroll_to_selection(View *view, const Lines *lines)
{
    const size_t height = display_height(view);
    size_t first = lines->count;
    size_t last = 0;
    for (size_t i = 0; i < lines->count && view->selected > 0; i++) {
        first = lines->items[i].item == view->selected && i < first ? i : first;
        last = lines->items[i].item == view->selected ? i : last;
    }
    view->top = view->selected == 1 ? 0 : MIN(view->top, first);
    view->top = last >= view->top + height ? last + 1 - height : view->top;
    view->top = MIN(view->top, lines->count - MIN(lines->count, height));
}

/* Of an input that is too long, the end is shown, because the cursor is there. */
static void put_input(size_t row, const char *input)
{
    autofree char *whole = text_escape(input);
    const char *shown = whole;
    uint32_t character;
    while (page_cells(shown) >= display_width())
        shown += text_decode(shown, &character);
    put(row, TONE_STRONG, A_NORMAL, ">", shown);
    move((int)row, (int)(GUTTER + page_cells(shown)));
}

static void draw_footer(const View *view)
{
    const size_t row = HEAD_ROWS + display_height(view);
    autolines message = {0};
    autolines keys = {0};
    lines_wrap(&message, TONE_WARNING, view->message ? view->message : "");
    lines_wrap(&keys, TONE_CALM, view->keys);
    for (size_t i = 0; i < message.count && i < MESSAGE_ROWS; i++)
        put(row + i, TONE_WARNING, A_NORMAL, "", message.items[i].text);
    for (size_t i = 0; i < keys.count && row + MESSAGE_ROWS + i < (size_t)LINES; i++)
        put(row + MESSAGE_ROWS + i, TONE_CALM, A_NORMAL, "", keys.items[i].text);
    curs_set(view->input != NULL);
    if (view->input != NULL)
        put_input(row + 1, view->input);
}

void display_draw(View *view, const Lines *lines)
{
    scroll_to_selection(view, lines);
    erase();
    put(0, TONE_STRONG, A_NORMAL, "", view->title);
    const size_t end = view->top + display_height(view);
    for (size_t i = view->top; i < lines->count && i < end; i++) {
        const Line *line = &lines->items[i];
        const bool selected = line->item > 0 && line->item == view->selected;
        const char *more = i + 1 == end && end < lines->count ? "↓"
                           : i == view->top && i > 0          ? "↑"
                                                              : "";
        put(HEAD_ROWS + i - view->top, line->tone, selected ? A_BOLD : A_NORMAL,
            selected ? ">" : more, line->text);
    }
    draw_footer(view);
    refresh();
}

int display_key(bool times_out)
{
    timeout(times_out ? REFRESH_MILLISECONDS : -1);
    const int key = getch();
    if (!isatty(STDIN_FILENO))
        exit(EXIT_FAILURE);
    for (size_t i = 0; i < COUNT(presses); i++)
        if (key == presses[i][0])
            return presses[i][1];
    return key <= UCHAR_MAX ? key : PRESS_NOTHING;
}

bool key_is_text(int key)
{
    return key >= ' ' && key <= UCHAR_MAX && key != PRESS_ERASE;
}

void display_move(View *view, int key, size_t count)
{
    const size_t step = key == PRESS_PAGE_UP || key == PRESS_PAGE_DOWN ? display_height(view) : 1;
    size_t *position = count > 0 ? &view->selected : &view->top;
    if (key == PRESS_DOWN || key == PRESS_PAGE_DOWN)
        *position += step;
    if (key == PRESS_UP || key == PRESS_PAGE_UP)
        *position -= MIN(*position, step);
    view->selected = MIN(MAX(view->selected, 1), count);
}

void lines_take(Lines *lines, Tone tone, size_t item, char *text)
{
    PUSH(lines, (Line){tone, item, text});
}

void lines_wrap(Lines *lines, Tone tone, const char *text)
{
    Page page = {.width = display_width()};
    page_line(&page, TONE_PLAIN, 0, text);
    autofree char *wrapped = buffer_finish(&page.text);
    autolist pieces = list_split(wrapped, "\n");
    for (size_t i = 0; i == 0 || i < pieces.count; i++)
        lines_take(lines, tone, 0, xstrdup(i < pieces.count ? pieces.items[i] : ""));
}

void lines_free(Lines *lines)
{
    EACH(line, lines)
        free(line->text);
    free(lines->items);
}
