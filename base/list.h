/* A list of owned strings. Once it has an item, `items` ends in NULL and can serve as an argv. */
#pragma once

#include "base/alloc.h"

typedef struct {
    char **items;
    size_t count;
} List;

#define autolist AUTO(list_free) List

void list_add(List *list, const char *text);
/* Takes ownership of `text`. */
void list_take(List *list, char *text);
/* Adds `text` unless the list has it, and says whether it did. */
bool list_add_new(List *list, const char *text);
/* Adds copies of the items of `more`. */
void list_extend(List *list, const List *more);
/* Adds every string of a NULL-terminated array. */
void list_add_all(List *list, const char *const *texts);
#define LIST_ADD(list, ...) list_add_all(list, (const char *const[]){__VA_ARGS__, NULL})

/* Removes the first item that equals `text`, if there is one. */
void list_remove(List *list, const char *text);
bool list_has(const List *list, const char *text);
/* The item that `text` is most likely a typo for, or NULL. */
const char *list_nearest(const List *list, const char *text);
void list_sort(List *list);
/* The non-empty pieces of `text` between any of the `separators`. */
List list_split(const char *text, const char *separators);
char *list_join(const List *list, const char *separator);
/* The items as the words of one shell command. */
char *list_shell_line(const List *list);
void list_free(List *list);

/* For lists of NAME=VALUE. The value is NULL where the name is missing. */
const char *list_value(const List *variables, const char *name);
void list_set(List *variables, const char *name, const char *value);
/* Like list_set, with name and value in one string. */
void list_assign(List *variables, const char *assignment);
/* The NAME of NAME=VALUE. The caller frees it. */
char *assignment_name(const char *assignment);
