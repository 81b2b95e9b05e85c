#include "shellrc/trace.h"

#include "base/path.h"
#include "base/text.h"
#include "shellrc/words.h"

enum {
    MAX_PATHS = 1024
};

/* bash starts a line with "+ ", zsh with "+FILE:LINE> ", and fish with "-> ". */
static const char *command_in(const char *line)
{
    const char *rest = line + strspn(line, "+");
    if (*rest == ' ')
        return rest;
    rest = *line == '+' || *line == '-' ? strstr(line, "> ") : NULL;
    return rest ? rest + 1 : "";
}

static void read_words(const List *words, List *loaded, List *sought)
{
    for (size_t i = 1; i < words->count && sought->count < MAX_PATHS; i++) {
        const char *verb = words->items[i - 1];
        const bool loads = i == 1 && (text_equal(verb, ".") || text_equal(verb, "source"));
        const bool tests = strlen(verb) == 2 && verb[0] == '-' && strchr("efrs", verb[1]) != NULL;
        autofree char *word = words_unescape(words->items[i]);
        autofree char *path = *word == '/' && (loads || tests) ? path_clean(word) : NULL;
        if (path != NULL)
            list_add_new(sought, path);
        if (path != NULL && loads)
            list_add_new(loaded, path);
    }
}

void trace_read(const char *text, List *loaded, List *sought)
{
    autolist lines = list_split(text, "\r\n");
    EACH(line, &lines) {
        for (const char *cursor = command_in(*line); *cursor != '\0';) {
            AUTO(expander_free) Expander expander = {0};
            autolist words = words_read_command(&cursor, &expander);
            read_words(&words, loaded, sought);
        }
    }
}
