#include "base/set.h"

#include <pthread.h>

#include "base/path.h"

const char *set_find(const Set *set, const char *text)
{
    EACH_FOUND(at, &set->index, text)
        if (strcmp(set->list.items[at], text) == 0)
            return set->list.items[at];
    return NULL;
}

bool set_has(const Set *set, const char *text)
{
    return set_find(set, text) != NULL;
}

bool set_add(Set *set, const char *text)
{
    if (set_has(set, text))
        return false;
    list_add(&set->list, text);
    index_add(&set->index, text);
    return true;
}

void set_add_with_ancestors(Set *set, const char *path)
{
    autofree char *folder = xstrdup(path);
    while (set_add(set, folder))
        path_ascend(folder);
}

bool set_has_around(const Set *set, const char *path)
{
    autopositions found = index_around(&set->index, path);
    EACH(at, &found)
        if (path_within(path, set->list.items[*at]))
            return true;
    return false;
}

void set_free(Set *set)
{
    list_free(&set->list);
    index_free(&set->index);
}

const char *intern(const char *text)
{
    static Set known;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    set_add(&known, text);
    const char *shared = set_find(&known, text);
    pthread_mutex_unlock(&lock);
    return shared;
}
