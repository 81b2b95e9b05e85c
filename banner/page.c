#include "banner/page.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <wchar.h>

#include "base/text.h"

static const char *const colours[] = {
    [TONE_STRONG] = "1",   [TONE_GOOD] = "32",  [TONE_CALM] = "36",
    [TONE_WARNING] = "33", [TONE_BAD] = "1;31",
};

Page page_for(FILE *stream)
{
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size) != 0)
        return (Page){0};
    const char *no_colour = getenv("NO_COLOR");
    return (Page){
        .width = size.ws_col,
        .colour = (no_colour == NULL || *no_colour == '\0') && !text_equal(getenv("TERM"), "dumb"),
    };
}

void page_print(Page *page, FILE *stream)
{
    autofree char *text = buffer_finish(&page->text);
    fputs(text, stream);
    fflush(stream);
}

void page_use_utf8(void)
{
    static bool done;
    /* macOS may lack C.UTF-8. */
    if (!done && setlocale(LC_CTYPE, "C.UTF-8") == NULL)
        setlocale(LC_CTYPE, "en_US.UTF-8");
    done = true;
}

static size_t character_cells(uint32_t character)
{
    if (character < 0x300)
        return 1;
    page_use_utf8();
    const int cells = wcwidth((wchar_t)character);
    return cells < 0 ? 1 : (size_t)cells;
}

size_t page_cells(const char *text)
{
    size_t cells = 0;
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)) > 0; text += length)
        cells += character_cells(character);
    return cells;
}

size_t page_fitting(const char *text, size_t width)
{
    size_t fitting = 0;
    size_t cells = 0;
    uint32_t character;
    for (size_t length; (length = text_decode(text + fitting, &character)) > 0 &&
                        (cells += character_cells(character)) <= width;)
        fitting += length;
    return fitting;
}

void page_tab(Page *page, size_t column)
{
    for (; page->column < column; page->column++)
        buffer_add(&page->text, " ");
}

void page_end_line(Page *page)
{
    buffer_add(&page->text, "\n");
    page->column = 0;
}

static void add_piece(Page *page, Tone tone, size_t indent, const char *piece)
{
    autofree char *shown = text_escape(piece);
    const size_t cells = page_cells(shown);
    const bool spaced = page->column == 0 || page->text.data[page->text.length - 1] == ' ';
    const size_t start = page->column + (spaced ? 0 : 1);
    if (page->width > 0 && page->column > indent && start + cells > page->width) {
        page_end_line(page);
        page_tab(page, indent);
    } else {
        page_tab(page, start);
    }
    if (page->colour && tone != TONE_PLAIN)
        buffer_printf(&page->text, "\033[%sm%s\033[0m", colours[tone], shown);
    else
        buffer_add(&page->text, shown);
    page->column += cells;
}

void page_words(Page *page, Tone tone, size_t indent, const char *text)
{
    if (page->width == 0 || page->column + 1 + page_cells(text) <= page->width) {
        add_piece(page, tone, indent, text);
        return;
    }
    autolist words = list_split(text, " ");
    EACH(word, &words)
        add_piece(page, tone, indent, *word);
}

void page_items(Page *page, size_t indent, const List *items)
{
    for (size_t i = 0; i < items->count; i++) {
        autofree char *piece = xasprintf("%s%s", items->items[i], i + 1 < items->count ? "," : "");
        add_piece(page, TONE_PLAIN, indent, piece);
    }
}

void page_line(Page *page, Tone tone, size_t indent, const char *text)
{
    page_tab(page, indent);
    page_words(page, tone, indent, text);
    page_end_line(page);
}

char *say_format(const Error *error)
{
    /* The terminal wraps these lines, so that a command in them can be copied whole. */
    Page page = {.colour = page_for(stderr).colour};
    page_words(&page, TONE_BAD, 0, "scopeshelf:");
    EACH(line, &error->lines)
        page_line(&page, TONE_PLAIN, 2, *line);
    return buffer_finish(&page.text);
}

void say_error(const Error *error)
{
    autofree char *text = say_format(error);
    fputs(text, stderr);
}

void say(const char *format, ...)
{
    AUTO(error_free) Error message = {0};
    va_list arguments;
    va_start(arguments, format);
    list_take(&message.lines, xvasprintf(format, arguments));
    va_end(arguments);
    say_error(&message);
}
