#include "wrapper/scope/environment.h"

#include "base/index.h"
#include "base/text.h"

static bool matches(const char *pattern, const char *variable)
{
    const size_t length = strcspn(pattern, "*");
    return strncmp(pattern, variable, length) == 0 &&
           (pattern[length] == '*' || variable[length] == '=');
}

/* `text` starts with ${NAME:-FALLBACK}, and `fallback` points behind the dash. */
static char *expand_with_fallback(const Entry *entry, const char *text, const char *fallback,
                                  const List *variables)
{
    const int length = (int)strcspn(fallback, "}");
    const char *rest = fallback + length + 1;
    autofree char *name = xstrndup(text + 2, strcspn(text + 2, ":"));
    const char *value = list_value(variables, name);
    if (value != NULL && *value == '/')
        return xasprintf("%s%s", value, rest);
    autofree char *usual = xasprintf("%.*s%s", length, fallback, rest);
    return environment_expand(entry, usual, variables);
}

/* `name` points at a ${NAME:-FALLBACK} in the middle of `text`, which stands for a folder's name.
 */
static char *expand_name(const Entry *entry, const char *text, const char *name,
                         const List *variables)
{
    autofree char *variable = xstrndup(name + 2, strcspn(name + 2, ":"));
    const char *fallback = strstr(name, ":-") + 2;
    autofree char *usual = xstrndup(fallback, strcspn(fallback, "}"));
    const char *value = list_value(variables, variable);
    const bool is_name = value != NULL && strchr("./", *value) == NULL && !strstr(value, "/.") &&
                         strchr(value, '$') == NULL;
    autofree char *rest = xasprintf("%.*s%s%s", (int)(name - text), text, is_name ? value : usual,
                                    fallback + strlen(usual) + 1);
    return environment_expand(entry, rest, variables);
}

char *environment_expand(const Entry *entry, const char *text, const List *variables)
{
    const char *inner = layer_is_preset(entry->origin.layer) ? strstr(text, "/${") : NULL;
    if (inner != NULL && strstr(inner, ":-") != NULL && strchr(strstr(inner, ":-"), '}') != NULL)
        return expand_name(entry, text, inner + 1, variables);
    const char *fallback = text_starts(text, "${") ? strstr(text, ":-") : NULL;
    if (fallback != NULL && strchr(fallback, '}') != NULL && layer_is_preset(entry->origin.layer))
        return expand_with_fallback(entry, text, fallback + 2, variables);
    const size_t length = strcspn(text, "/");
    autofree char *head = xstrndup(text, length);
    const bool variable = *head == '$' && layer_is_preset(entry->origin.layer);
    if (!variable && !text_equal(head, "~"))
        return xstrdup(text);
    const char *value = list_value(variables, variable ? head + 1 : "HOME");
    return value && *value == '/' ? xasprintf("%s%s", value, text + length) : NULL;
}

/* A user's value is literal. A preset's may name one place, such as $XDG_CACHE_HOME/npm. */
static void set_variable(const Entry *entry, List *inside)
{
    if (!layer_is_preset(entry->origin.layer)) {
        list_assign(inside, entry->value);
        return;
    }
    autofree char *name = assignment_name(entry->value);
    const char *text = entry->value + strlen(name) + 1;
    const size_t literal = strchr(text, '$') ? strcspn(text, "$") : 0;
    autofree char *place = environment_expand(entry, text + literal, inside);
    autofree char *value = place ? xasprintf("%.*s%s", (int)literal, text, place) : xstrdup(text);
    list_set(inside, name, value);
}

/* A pattern can match thousands. */
static void pass_variables(const char *pattern, const List *outside, List *inside)
{
    autoindex names = {0};
    EACH(variable, outside) {
        if (!matches(pattern, *variable))
            continue;
        while (names.count < inside->count)
            index_add_part(&names, inside->items[names.count],
                           strcspn(inside->items[names.count], "="));
        if (index_find(&names, *variable, strcspn(*variable, "=")) == INDEX_END)
            list_add(inside, *variable);
        else
            list_assign(inside, *variable);
    }
}

void environment_apply(const Config *config, const List *outside, Network network, List *inside)
{
    EACH(entry, config) {
        if (entry->key == KEY_ENVIRONMENT || entry->key == KEY_UNLESS_PASSED)
            set_variable(entry, inside);
        if (entry->key == KEY_PASS_ENVIRONMENT ||
            (entry->key == KEY_PASS_ONLINE && network == NETWORK_OPEN))
            pass_variables(entry->value, outside, inside);
    }
}

bool environment_passes(const Config *config, const char *name, bool by_preset)
{
    autofree char *variable = xasprintf("%s=", name);
    EACH(entry, config)
        if (entry->key == KEY_PASS_ENVIRONMENT && matches(entry->value, variable) &&
            (!by_preset || layer_is_preset(entry->origin.layer)))
            return true;
    return false;
}
