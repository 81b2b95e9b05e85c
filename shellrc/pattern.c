#include "shellrc/pattern.h"

#include <fnmatch.h>

#include "base/text.h"

enum {
    MAX_BRACE_DEPTH = 16,
    MAX_TRIMMED_BYTES = 512,
    MAX_REMOVED_BYTES = 64
};

void pattern_add_literal(Buffer *pattern, char character)
{
    if (strchr("\\*?[]{},", character) != NULL)
        buffer_add(pattern, "\\");
    buffer_append(pattern, &character, 1);
}

bool pattern_is_known(const char *pattern)
{
    return strstr(pattern, WORD_UNKNOWN) == NULL;
}

/* The first of `wanted` that is neither escaped nor within braces, or else the end. */
static const char *find_outside_braces(const char *text, const char *wanted)
{
    for (int open = 0; *text != '\0' && (open > 0 || strchr(wanted, *text) == NULL); text++) {
        open += (*text == '{') - (*text == '}' && open > 0);
        text += *text == '\\' && text[1] != '\0';
    }
    return text;
}

size_t pattern_literal_length(const char *pattern)
{
    return (size_t)(find_outside_braces(pattern, "*?[{" WORD_UNKNOWN) - pattern);
}

static void add_choices(const char *pattern, List *choices, int depth)
{
    const char *open = find_outside_braces(pattern, "{");
    const char *close = *open ? find_outside_braces(open + 1, "}") : open;
    if (*close == '\0' || depth == MAX_BRACE_DEPTH) {
        list_add(choices, *close == '\0' ? pattern : WORD_UNKNOWN);
        return;
    }
    for (const char *start = open + 1; start <= close && choices->count < PATTERN_MAX_CHOICES;) {
        const char *end = find_outside_braces(start, ",}");
        autofree char *choice = xasprintf("%.*s%.*s%s", (int)(open - pattern), pattern,
                                          (int)(end - start), start, close + 1);
        add_choices(choice, choices, depth + 1);
        start = end + 1;
    }
}

List pattern_choices(const char *pattern)
{
    List choices = {0};
    add_choices(pattern, &choices, 0);
    return choices;
}

char *pattern_of_choices(const List *choices)
{
    autofree char *joined = list_join(choices, ",");
    if (strlen(joined) > PATTERN_MAX_BYTES)
        return xstrdup(WORD_UNKNOWN);
    return choices->count > 1 ? xasprintf("{%s}", joined) : steal(&joined);
}

char *pattern_either(const char *first, const char *second)
{
    autolist choices = first ? pattern_choices(first) : (List){0};
    autolist more = pattern_choices(second);
    EACH(choice, &more) {
        list_remove(&choices, *choice);
        list_add(&choices, *choice);
    }
    return pattern_of_choices(&choices);
}

char *pattern_modify(const char *pattern, char modifier)
{
    size_t length = strlen(pattern);
    length -= length > 1 && pattern[length - 1] == '/';
    autofree char *path = xstrndup(pattern, length);
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    const char *dot = strrchr(name, '.');
    if (modifier == 'h' && slash == NULL)
        return xstrdup(pattern_is_known(path) ? "." : WORD_UNKNOWN);
    if (modifier == 'h')
        return xstrndup(path, MAX((size_t)(slash - path), 1));
    if (modifier == 'r' && dot != NULL)
        return xstrndup(path, (size_t)(dot - path));
    if (modifier == 'e')
        return xstrdup(dot ? dot + 1 : "");
    return xstrdup(modifier == 't' ? name : path);
}

char *pattern_trim(const char *pattern, const char *sign, const char *removed)
{
    const size_t length = strlen(pattern);
    if (length > MAX_TRIMMED_BYTES || strlen(removed) > MAX_REMOVED_BYTES)
        return xstrdup(WORD_UNKNOWN);
    for (size_t i = 0; i <= length; i++) {
        const size_t cut = sign[1] != '\0' ? length - i : i;
        autofree char *head = xstrndup(pattern, *sign == '#' ? cut : length - cut);
        const char *tail = pattern + strlen(head);
        if (fnmatch(removed, *sign == '#' ? head : tail, 0) == 0)
            return *sign == '#' ? xstrdup(tail) : steal(&head);
    }
    return xstrdup(pattern);
}

char *pattern_replace(const char *pattern, const char *old, const char *replacement, bool all)
{
    Buffer result = {0};
    for (const char *found;
         *old != '\0' && result.length <= PATTERN_MAX_BYTES && (found = strstr(pattern, old));) {
        buffer_printf(&result, "%.*s%s", (int)(found - pattern), pattern, replacement);
        pattern = found + strlen(old);
        if (!all)
            break;
    }
    buffer_add(&result, pattern);
    return buffer_finish(&result);
}
