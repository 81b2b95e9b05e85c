#include "base/list.h"

#include "base/buffer.h"
#include "base/text.h"

void list_take(List *list, char *text)
{
    PUSH(list, text);
}

void list_add(List *list, const char *text)
{
    list_take(list, xstrdup(text));
}

bool list_add_new(List *list, const char *text)
{
    if (list_has(list, text))
        return false;
    list_add(list, text);
    return true;
}

void list_extend(List *list, const List *more)
{
    EACH(item, more)
        list_add(list, *item);
}

void list_add_all(List *list, const char *const *texts)
{
    for (; texts != NULL && *texts != NULL; texts++)
        list_add(list, *texts);
}

static char **find(const List *list, const char *text)
{
    EACH(item, list)
        if (strcmp(*item, text) == 0)
            return item;
    return NULL;
}

void list_remove(List *list, const char *text)
{
    char **item = find(list, text);
    if (item == NULL)
        return;
    free(*item);
    memmove(item, item + 1, (list->count-- - (size_t)(item - list->items)) * sizeof *item);
}

bool list_has(const List *list, const char *text)
{
    return find(list, text) != NULL;
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

const char *list_nearest(const List *list, const char *text)
{
    const char *nearest = NULL;
    size_t least = strlen(text) > 3 ? 3 : 2;
    EACH(item, list) {
        const size_t distance = text_distance(text, *item);
        nearest = distance < least ? *item : nearest;
        least = distance < least ? distance : least;
    }
    return nearest;
}

void list_sort(List *list)
{
    if (list->count > 0)
        qsort(list->items, list->count, sizeof *list->items, compare);
}

List list_split(const char *text, const char *separators)
{
    List list = {0};
    while (*(text += strspn(text, separators)) != '\0') {
        const size_t length = strcspn(text, separators);
        list_take(&list, xstrndup(text, length));
        text += length;
    }
    return list;
}

char *list_join(const List *list, const char *separator)
{
    Buffer joined = {0};
    EACH(item, list) {
        if (item != list->items)
            buffer_add(&joined, separator);
        buffer_add(&joined, *item);
    }
    return buffer_finish(&joined);
}

char *list_shell_line(const List *list)
{
    autolist words = {0};
    EACH(item, list)
        list_take(&words, text_shell_word(*item));
    return list_join(&words, " ");
}

void list_free(List *list)
{
    EACH(item, list)
        free(*item);
    free(list->items);
    *list = (List){0};
}

static char **find_variable(const List *variables, const char *name, size_t length)
{
    EACH(item, variables)
        if (strncmp(*item, name, length) == 0 && (*item)[length] == '=')
            return item;
    return NULL;
}

const char *list_value(const List *variables, const char *name)
{
    char *const *item = find_variable(variables, name, strlen(name));
    return item ? *item + strlen(name) + 1 : NULL;
}

void list_assign(List *variables, const char *assignment)
{
    char **item = find_variable(variables, assignment, strcspn(assignment, "="));
    if (item == NULL) {
        list_add(variables, assignment);
        return;
    }
    free(*item);
    *item = xstrdup(assignment);
}

char *assignment_name(const char *assignment)
{
    return xstrndup(assignment, strcspn(assignment, "="));
}

void list_set(List *variables, const char *name, const char *value)
{
    autofree char *assignment = xasprintf("%s=%s", name, value);
    list_assign(variables, assignment);
}
