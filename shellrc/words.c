#include "shellrc/words.h"

#include <ctype.h>

#include "base/text.h"

#define NAME_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define MODIFIERS "aAPhtre"
#define COMMAND_ENDS "\n\r;&|()"
#define BLANKS " \t"

/* Work is counted in bytes of values; a look at the disk counts as many. */
enum {
    MAX_DEPTH = 8,
    MAX_VARIABLES = 1024,
    MAX_UNKNOWN_WORDS = 64,
    LOOKUP_WORK = 4096,
    OPERATOR_WORK = 16
};

typedef struct {
    const char *next;
    Expander *expander;
    int depth;
} Reader;

/* The variables that name the file which is being read. */
static const char *const file_variables[] = {"0", "BASH_SOURCE", "ZERO"};

/* Commands that print their operand, after zsh's modifier. */
static const struct {
    const char *name;
    char modifier;
} printers[] = {
    {"dirname", 'h'},  {"basename", 't'},  {"realpath", 'A'}, {"grealpath", 'A'},
    {"readlink", 'A'}, {"greadlink", 'A'}, {"resolve", 'A'},  {"normalize", 'a'},
    {"echo", 'a'},     {"print", 'a'},     {"ls", 'a'},
};

static void read_until(Reader *reader, Buffer *word, const char *ends, bool quoted);
static List read_command(Reader *reader, const char *ends);

static bool at_line_end(const Reader *reader)
{
    return *reader->next == '\0' || *reader->next == '\n';
}

static bool accept(Reader *reader, const char *text)
{
    const bool found = text_starts(reader->next, text);
    reader->next += found ? strlen(text) : 0;
    return found;
}

static void skip_past(Reader *reader, char opener, char closer)
{
    for (int open = 1; open > 0 && !at_line_end(reader); reader->next++)
        open += *reader->next == closer ? -1 : *reader->next == opener;
}

static bool may_work(Expander *expander, size_t amount)
{
    expander->work += amount;
    return expander->work <= WORDS_MAX_WORK;
}

static char *use_file(Expander *expander)
{
    expander->file_was_used = true;
    return xstrdup(expander->file ? expander->file : WORD_UNKNOWN);
}

/* NULL if the variable is not set. */
static char *look_up(Expander *expander, const char *name)
{
    if (TEXT_AMONG(name, file_variables))
        return use_file(expander);
    if (!may_work(expander, expander->variables.count / OPERATOR_WORK))
        return xstrdup(WORD_UNKNOWN);
    const char *value = list_value(&expander->variables, name);
    return xstrdup(value == NULL || may_work(expander, strlen(value)) ? value : WORD_UNKNOWN);
}

static char *resolve(Expander *expander, const char *pattern)
{
    if (expander->real_path == NULL || *pattern != '/' || !may_work(expander, LOOKUP_WORK))
        return xstrdup(pattern);
    autofree char *path = words_unescape(pattern);
    autofree char *real = expander->real_path(path);
    return real ? words_escape(real) : xstrdup(pattern);
}

/* Applies a modifier, or the operator of ${value#old}, ${value%old} or ${value/old/new}. */
static char *operate(Expander *expander, const char *value, const char *sign, const char *old,
                     const char *replacement)
{
    if (value == NULL || !may_work(expander, 0))
        return xstrdup(WORD_UNKNOWN);
    autolist choices = pattern_choices(value);
    autolist results = {0};
    EACH(choice, &choices) {
        if (!may_work(expander, OPERATOR_WORK * (1 + strlen(*choice))))
            return xstrdup(WORD_UNKNOWN);
        if (*sign == '/')
            list_take(&results, pattern_replace(*choice, old, replacement, sign[1] == '/'));
        else if (*sign == '#' || *sign == '%')
            list_take(&results, pattern_trim(*choice, sign, old));
        else if (*sign == 'A' || *sign == 'P')
            list_take(&results, resolve(expander, *choice));
        else
            list_take(&results, pattern_modify(*choice, *sign));
    }
    return pattern_of_choices(&results);
}

static void replace(char **value, char *replacement)
{
    free(*value);
    *value = replacement;
}

/* Reads the part of an expansion that is a word itself. */
static char *read_part(Reader *reader, const char *ends)
{
    if (reader->depth >= MAX_DEPTH)
        return xstrdup(WORD_UNKNOWN);
    Buffer part = {0};
    reader->depth++;
    read_until(reader, &part, ends, false);
    reader->depth--;
    return buffer_finish(&part);
}

/* An element that was not set by itself may be any of its array's. */
static char *read_variable(Reader *reader, const char *name, bool has_subscripts)
{
    const char *subscript = reader->next;
    if (has_subscripts && accept(reader, "[")) {
        skip_past(reader, '[', ']');
        autofree char *key = xasprintf("%s%.*s", name, (int)(reader->next - subscript), subscript);
        char *element = look_up(reader->expander, key);
        if (element != NULL)
            return element;
    }
    return look_up(reader->expander, name);
}

static char *read_name(Reader *reader)
{
    if (accept(reader, "@") || accept(reader, "*"))
        return xstrdup("argv");
    const char *start = reader->next;
    reader->next += strspn(start, NAME_CHARACTERS);
    return xstrndup(start, (size_t)(reader->next - start));
}

static void read_modifiers(Reader *reader, char **value)
{
    for (; reader->next[0] == ':' && reader->next[1] != '\0' &&
           strchr(MODIFIERS, reader->next[1]) != NULL && !isalpha((unsigned char)reader->next[2]);
         reader->next += 2)
        replace(value, operate(reader->expander, *value, reader->next + 1, NULL, NULL));
}

/* ${NAME-word}, and likewise with =, + and ?. An unknown value may also be unset. */
static void read_default(Reader *reader, const char *name, char **value)
{
    const bool also_if_empty = accept(reader, ":");
    const bool is_set = *value != NULL && !(also_if_empty && **value == '\0');
    const char sign = *reader->next++;
    autofree char *word = read_part(reader, "}");
    if (sign == '+')
        replace(value, xstrdup(is_set ? word : ""));
    else if (sign != '?' && (!is_set || (!pattern_is_known(*value) && **value != '/')))
        replace(value, steal(&word));
    if (sign == '=' && *name != '\0')
        expander_set(reader->expander, name, *value);
}

static void read_operator(Reader *reader, const char *name, char **value)
{
    const char *sign = reader->next + (*reader->next == ':');
    /* zsh's ${NAME:#pattern} is the value or nothing, so the value is kept. */
    if (*reader->next == '}' || text_starts(reader->next, ":#"))
        return;
    if (*sign != '\0' && strchr("-=+?", *sign) != NULL) {
        read_default(reader, name, value);
    } else if (*reader->next != '\0' && strchr("#%/", *reader->next) != NULL) {
        autofree char *signs = xstrndup(sign, sign[1] == sign[0] ? 2 : 1);
        reader->next += strlen(signs);
        if (*sign == '/' && !accept(reader, "#"))
            accept(reader, "%");
        autofree char *old = read_part(reader, *sign == '/' ? "/}" : "}");
        autofree char *replacement = accept(reader, "/") ? read_part(reader, "}") : xstrdup("");
        replace(value, operate(reader->expander, *value, signs, old, replacement));
    } else {
        replace(value, NULL);
    }
}

static char *read_dollar(Reader *reader);

/* What follows "${". zsh's flags do not change which files a value may name. */
static char *read_braced(Reader *reader)
{
    char *value = NULL;
    if (accept(reader, "(%):-%x") || accept(reader, "(%):-%N")) {
        value = use_file(reader->expander);
    } else {
        if (accept(reader, "("))
            skip_past(reader, '(', ')');
        reader->next += strspn(reader->next, "^~=\"");
        const bool is_nested = accept(reader, "$");
        autofree char *name = is_nested ? xstrdup("") : read_name(reader);
        value = is_nested ? read_dollar(reader) : read_variable(reader, name, true);
        accept(reader, "\"");
        read_modifiers(reader, &value);
        read_operator(reader, name, &value);
    }
    skip_past(reader, '{', '}');
    return value;
}

static const char *last_operand(char *const *words)
{
    const char *operand = NULL;
    for (words++; *words != NULL && strchr(*words, '>') == NULL; words++)
        operand = **words != '-' ? *words : operand;
    return operand;
}

static char *output_of_find(char *const *words)
{
    const char *folder = words[1 + (*words[1] == '-')];
    const char *name = "*";
    const char *between = "**/";
    for (; words[1] != NULL; words++) {
        if (text_equal(*words, "-name") || text_equal(*words, "-iname"))
            name = words[1];
        if (text_equal(*words, "-maxdepth") && text_equal(words[1], "1"))
            between = "";
    }
    autofree char *wanted = words_unescape(name);
    return folder ? xasprintf("%s/%s%s", folder, between, wanted) : NULL;
}

char *words_output(char *const *words, Expander *expander)
{
    while (text_equal(*words, "builtin") || text_equal(*words, "command") ||
           text_equal(*words, "path"))
        words++;
    if (*words == NULL || words[1] == NULL)
        return NULL;
    const char *name = strrchr(*words, '/') ? strrchr(*words, '/') + 1 : *words;
    if (text_equal(name, "status")) {
        autofree char *file = use_file(expander);
        return operate(expander, file, strstr(words[1], "dirname") ? "h" : "a", NULL, NULL);
    }
    if (text_equal(name, "find"))
        return output_of_find(words);
    /* Scripts that also run on macOS keep the name of readlink in a variable. */
    if (!pattern_is_known(name) && text_equal(words[1], "-f"))
        name = "readlink";
    for (size_t i = 0; i < COUNT(printers); i++)
        if (text_equal(name, printers[i].name))
            return operate(expander, last_operand(words), &printers[i].modifier, NULL, NULL);
    return NULL;
}

/* The output of the commands before `closer`: the last that is known, as filters follow it. */
static char *read_substitution(Reader *reader, char closer)
{
    Expander *expander = reader->expander;
    char *output = NULL;
    autofree char *folder = NULL;
    for (int open = 1; open > 0 && !at_line_end(reader);) {
        autolist words = read_command(reader, closer == '`' ? "`" BLANKS COMMAND_ENDS : NULL);
        if (!at_line_end(reader)) {
            open += *reader->next == closer ? -1 : *reader->next == '(' && closer == ')';
            reader->next++;
        }
        if (words.count == 0)
            continue;
        char *const *command = words.items + text_equal(words.items[0], "builtin");
        char *printed = words_output(words.items, expander);
        if (text_equal(*command, "cd") || text_equal(*command, "pushd"))
            replace(&folder, xstrdup(last_operand(command)));
        else if (text_equal(*command, "pwd"))
            printed = operate(expander, folder, "A", NULL, NULL);
        else if (printed == NULL && expander->unknown_words.count < MAX_UNKNOWN_WORDS)
            list_extend(&expander->unknown_words, &words);
        if (printed != NULL)
            replace(&output, printed);
    }
    return output;
}

/* What follows a "$", or NULL if its value is not known. */
static char *read_dollar(Reader *reader)
{
    if (reader->depth >= MAX_DEPTH)
        return NULL;
    const ShellFamily family = reader->expander->family;
    char *value = NULL;
    reader->depth++;
    if (accept(reader, "{")) {
        value = read_braced(reader);
    } else if (accept(reader, "(")) {
        value = read_substitution(reader, ')');
    } else {
        reader->next += strspn(reader->next, "^~=");
        autofree char *name = read_name(reader);
        value = read_variable(reader, name, family == SHELL_ZSH || family == SHELL_FISH);
        if (family == SHELL_ZSH)
            read_modifiers(reader, &value);
    }
    reader->depth--;
    return value;
}

static void add_value(Buffer *word, char *value)
{
    buffer_add(word, value ? value : WORD_UNKNOWN);
    free(value);
}

static char *read_array(Reader *reader)
{
    autolist items = {0};
    for (bool ended = false; !ended && *reader->next != '\0';) {
        autolist line = read_command(reader, NULL);
        list_extend(&items, &line);
        ended = *reader->next != '\n' && *reader->next != '\r';
        reader->next += *reader->next != '\0';
    }
    return pattern_of_choices(&items);
}

/* Whether a "(" here belongs to the word, and does not start a subshell or follow a function. */
static bool continues_word(const Reader *reader, const Buffer *word)
{
    return *reader->next == '(' && reader->depth < MAX_DEPTH &&
           (reader->expander->family == SHELL_FISH ||
            (word->length > 0 && (reader->next[1] != ')' || reader->next[-1] == '=')));
}

/* What follows that "(": fish's substitution, an array, or zsh's (a|b) or glob qualifiers. */
static void read_parenthesis(Reader *reader, Buffer *word)
{
    const char before = (char)(word->length > 0 ? word->data[word->length - 1] : 0);
    const char *start = reader->next;
    reader->depth++;
    if (reader->expander->family == SHELL_FISH || before == '<') {
        add_value(word, read_substitution(reader, ')'));
    } else if (before == '=') {
        add_value(word, read_array(reader));
    } else {
        skip_past(reader, '(', ')');
        autofree char *inner = xstrndup(start, MAX((size_t)(reader->next - start), 1) - 1);
        autolist choices = list_split(inner, "|");
        if (choices.count > 1)
            add_value(word, pattern_of_choices(&choices));
    }
    reader->depth--;
}

static void read_quoted(Reader *reader, Buffer *word, char quote)
{
    if (quote == '"')
        read_until(reader, word, "\"", true);
    while (!at_line_end(reader) && *reader->next != quote)
        pattern_add_literal(word, *reader->next++);
    reader->next += *reader->next == quote;
}

static void read_until(Reader *reader, Buffer *word, const char *ends, bool quoted)
{
    while (!at_line_end(reader) &&
           (strchr(ends, *reader->next) == NULL || continues_word(reader, word))) {
        const char character = *reader->next++;
        const bool opens_path =
            word->length == 0 || strchr("={,", word->data[word->length - 1]) != NULL;
        if (word->length > PATTERN_MAX_BYTES) {
            continue;
        } else if (character == '$') {
            add_value(word, read_dollar(reader));
        } else if (character == '`' && reader->depth < MAX_DEPTH) {
            reader->depth++;
            add_value(word, read_substitution(reader, '`'));
            reader->depth--;
        } else if (character == '\\' && *reader->next != '\0') {
            if (*reader->next++ != '\n')
                pattern_add_literal(word, reader->next[-1]);
        } else if (quoted) {
            pattern_add_literal(word, character);
        } else if (character == '"' || character == '\'') {
            read_quoted(reader, word, character);
        } else if (character == '(' && strchr(ends, '(') != NULL) {
            read_parenthesis(reader, word);
        } else if (character == '~' && opens_path) {
            add_value(word, look_up(reader->expander, "HOME"));
        } else {
            buffer_append(word, &character, 1);
        }
    }
}

/* Stops at the character that ends the command. `ends` is NULL for the usual ones. */
static List read_command(Reader *reader, const char *ends)
{
    List words = {0};
    for (ends = ends ? ends : BLANKS COMMAND_ENDS;;) {
        autobuffer word = {0};
        reader->next += strspn(reader->next, BLANKS);
        if (*reader->next == '#')
            reader->next += strcspn(reader->next, "\n");
        if (strchr(ends, *reader->next) != NULL && !continues_word(reader, &word))
            return words;
        read_until(reader, &word, ends, false);
        if (word.length > 0)
            list_add(&words, word.length > PATTERN_MAX_BYTES ? WORD_UNKNOWN : word.data);
    }
}

List words_read_command(const char **cursor, Expander *expander)
{
    Reader reader = {.next = *cursor, .expander = expander};
    list_free(&expander->unknown_words);
    const List words = read_command(&reader, NULL);
    *cursor = reader.next + (*reader.next != '\0');
    return words;
}

void expander_set(Expander *expander, const char *name, const char *pattern)
{
    List *variables = &expander->variables;
    if (may_work(expander, strlen(pattern) + variables->count / OPERATOR_WORK) &&
        (variables->count < MAX_VARIABLES || list_value(variables, name) != NULL))
        list_set(variables, name, pattern);
}

void expander_free(Expander *expander)
{
    list_free(&expander->variables);
    list_free(&expander->unknown_words);
}

char *words_escape(const char *text)
{
    Buffer pattern = {0};
    for (; *text != '\0'; text++)
        pattern_add_literal(&pattern, *text);
    return buffer_finish(&pattern);
}

char *words_unescape(const char *pattern)
{
    Buffer text = {0};
    for (; *pattern != '\0'; pattern++) {
        pattern += *pattern == '\\' && pattern[1] != '\0';
        buffer_append(&text, pattern, 1);
    }
    return buffer_finish(&text);
}
