#include "shellrc/function.h"

#include "base/buffer.h"
#include "base/list.h"
#include "base/text.h"

#define BLANKS " \t"

enum {
    MAX_LINE_BYTES = 512
};

static const char *skip(const char *text, const char *characters)
{
    return text + strspn(text, characters);
}

/* The line that closes a block, or the end of the text. A deeper indentation does not close it. */
static const char *find_closer(const char *body, size_t indentation, const char *closer)
{
    for (const char *line = strchr(body, '\n'); line != NULL; line = strchr(line + 1, '\n')) {
        const char *word = skip(line + 1, BLANKS);
        if ((size_t)(word - line - 1) <= indentation && text_starts(word, closer) &&
            strchr(" \t\r\n;", word[strlen(closer)]) != NULL)
            return word;
    }
    return body + strlen(body);
}

static void add_argument_names(Buffer *body, const char *options)
{
    autofree char *line = xstrndup(options, strcspn(options, ";\r\n"));
    autolist words = list_split(line, BLANKS);
    bool is_name = false;
    EACH(word, &words) {
        if (**word == '-')
            is_name = text_equal(*word, "-a") || text_starts(*word, "--argument");
        else if (is_name)
            buffer_printf(body, "set %s $argv\n", *word);
    }
}

/* Where "NAME() {" or "function NAME {" has its body, given what follows the name; or NULL. */
static const char *find_body(const char *rest, bool has_keyword)
{
    rest = skip(rest, BLANKS);
    const bool has_parentheses = text_starts(rest, "()");
    rest = skip(rest + (has_parentheses ? 2 : 0), BLANKS "\r\n");
    return (has_keyword || has_parentheses) && *rest == '{' ? rest + 1 : NULL;
}

bool function_read(const char **cursor, ShellFamily family, Function *function)
{
    const bool is_fish = family == SHELL_FISH;
    const char *start = skip(*cursor, BLANKS);
    const bool has_keyword = text_starts(start, "function ");
    const char *name = has_keyword ? skip(start + strlen("function"), BLANKS) : start;
    const char *rest = name + strcspn(name, BLANKS "\r\n;&|(){=#$\"'");
    if (rest == name || (is_fish && !has_keyword))
        return false;
    const char *body = is_fish ? rest + strcspn(rest, ";\n") : find_body(rest, has_keyword);
    if (body == NULL)
        return false;

    const char *closer = is_fish ? "end" : "}";
    autofree char *line = xstrndup(body, MAX_LINE_BYTES);
    line[strcspn(line, "\n")] = '\0';
    const char *end = NULL;
    for (const char *found = line; (found = strstr(found, closer)) != NULL; found++)
        if (found > line && strchr(BLANKS ";", found[-1]) != NULL)
            end = body + (found - line);
    end = end ? end : find_closer(body, (size_t)(start - *cursor), closer);

    Buffer text = {0};
    if (is_fish)
        add_argument_names(&text, rest);
    buffer_append(&text, body, (size_t)(end - body));
    *function = (Function){xstrndup(name, (size_t)(rest - name)), buffer_finish(&text)};
    *cursor = *end != '\0' ? end + strlen(closer) : end;
    return true;
}

void function_free(Function *function)
{
    free(function->name);
    free(function->body);
}
