#include "wrapper/shelf/dialog.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    ERASE_LINE = 0x15,
    CONTINUATION_MASK = 0xc0,
    CONTINUATION = 0x80
};

size_t dialog_choose(const char *title, const List *choices)
{
    View view = {title, _("Enter picks. Esc goes back."), .selected = 1};
    autolines lines = {0};
    EACH(choice, choices)
        lines_take(&lines, TONE_PLAIN, lines.count + 1, xstrdup(*choice));
    for (int key = PRESS_NOTHING; key != PRESS_ENTER; key = display_key(false)) {
        if (key == PRESS_ESCAPE)
            return 0;
        display_move(&view, key, choices->count);
        display_draw(&view, &lines);
    }
    return view.selected;
}

void dialog_show(const char *title, const char *text)
{
    View view = {title, _("The arrows scroll. Esc goes back."), .top = SIZE_MAX};
    autolist paragraphs = list_split(text, "\n");
    for (int key = PRESS_NOTHING; key != PRESS_ESCAPE && key != PRESS_ENTER && key != 'q';
         key = display_key(false)) {
        autolines lines = {0};
        EACH(paragraph, &paragraphs)
            lines_wrap(&lines, TONE_PLAIN, *paragraph);
        display_move(&view, key, 0);
        display_draw(&view, &lines);
    }
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & CONTINUATION_MASK) == CONTINUATION;
}

static List matching_names(const Machine *machine, const char *folder, const char *start)
{
    AUTO(error_free) Error ignored = {0};
    autofree char *absolute = machine_absolute_path(machine, *folder ? folder : ".", &ignored);
    autolist names = absolute ? folder_list(absolute, DT_UNKNOWN) : (List){0};
    List matches = {0};
    EACH(name, &names) {
        if (!text_starts(*name, start) || (**name == '.' && *start == '\0'))
            continue;
        autofree char *path = path_join(absolute, *name);
        struct stat status;
        list_take(&matches,
                  xasprintf("%s%s", *name,
                            stat(path, &status) == 0 && S_ISDIR(status.st_mode) ? "/" : ""));
    }
    return matches;
}

/* Extends the input by what all matching names share. Returns them if there are several. */
static char *complete(const Machine *machine, Buffer *input)
{
    const char *slash = strrchr(input->data, '/');
    const char *start = slash ? slash + 1 : input->data;
    autofree char *folder = xstrndup(input->data, (size_t)(start - input->data));
    autolist names = matching_names(machine, folder, start);
    if (names.count == 0)
        return NULL;
    const char *first = names.items[0];
    const size_t typed = strlen(start);
    size_t shared = strlen(first);
    EACH(name, &names)
        while (shared > typed &&
               (strncmp(*name, first, shared) != 0 || is_continuation(first[shared])))
            shared--;
    buffer_append(input, first + typed, shared - typed);
    return names.count > 1 ? list_join(&names, "  ") : NULL;
}

static void edit(Buffer *input, int key)
{
    while (key == PRESS_ERASE && input->length > 0 && is_continuation(input->data[--input->length]))
        continue;
    input->length = key == ERASE_LINE ? 0 : input->length;
    input->data[input->length] = '\0';
    if (key_is_text(key) && input->length < PATH_MAX)
        buffer_append(input, &(char){(char)key}, 1);
}

char *dialog_read(View view, const Lines *lines, Prompt prompt)
{
    autobuffer input = {0};
    buffer_add(&input, prompt.text);
    view.keys = prompt.paths ? _("Tab completes. Enter accepts. Esc goes back.")
                             : _("Enter accepts. Esc goes back.");
    for (int key = PRESS_NOTHING; key != PRESS_ENTER; key = display_key(false)) {
        if (key == PRESS_ESCAPE)
            return NULL;
        autofree char *matches =
            key == PRESS_TAB && prompt.paths ? complete(prompt.paths, &input) : NULL;
        edit(&input, key);
        view.message = matches ? matches : prompt.label;
        view.input = input.data;
        display_draw(&view, lines);
    }
    return xstrdup(input.data);
}
