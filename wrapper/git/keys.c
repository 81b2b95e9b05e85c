#include "wrapper/git/keys.h"

#include "base/text.h"

static const List no_values;

void git_keys_add(GitKeys *keys, const GitKey *key)
{
    List values = {0};
    list_extend(&values, &key->values);
    PUSH(keys, (GitKey){xstrdup(key->name), values, key->order});
}

void git_keys_add_value(GitKeys *keys, const char *name, const char *value)
{
    GitKey key = {xstrdup(name), .order = keys->count};
    list_add(&key.values, value);
    PUSH(keys, key);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const GitKey *)a)->name, ((const GitKey *)b)->name);
}

static int by_name_and_order(const void *a, const void *b)
{
    const int names = by_name(a, b);
    return names != 0 ? names : ((const GitKey *)a)->order < ((const GitKey *)b)->order ? -1 : 1;
}

void git_keys_sort(GitKeys *keys)
{
    autokeys single = *keys;
    *keys = (GitKeys){0};
    if (single.count > 0)
        qsort(single.items, single.count, sizeof *single.items, by_name_and_order);
    EACH(key, &single) {
        if (keys->count > 0 && text_equal(key->name, keys->items[keys->count - 1].name))
            list_extend(&keys->items[keys->count - 1].values, &key->values);
        else
            git_keys_add(keys, key);
    }
}

typedef struct {
    GitKeys *keys;
    bool fits;
} Reading;

static void add_item(const GitItem *item, void *context)
{
    Reading *reading = context;
    if (item->name == NULL)
        return;
    reading->fits &= reading->keys->count < GIT_MAX_SETTINGS && *item->header != '\0' &&
                     strnlen(item->header, GIT_MAX_HEADER_BYTES + 1) <= GIT_MAX_HEADER_BYTES;
    if (!reading->fits)
        return;
    autofree char *name = xasprintf("%s.%s", item->header, item->name);
    autofree char *value = item->value ? xasprintf("=%s", item->value) : xstrdup("");
    git_keys_add_value(reading->keys, name, value);
}

bool git_keys_read(const char *text, GitKeys *keys)
{
    Reading reading = {keys, true};
    const bool is_valid = git_config_scan(text, add_item, &reading);
    git_keys_sort(keys);
    return is_valid && reading.fits;
}

static int has_name(const void *name, const void *key)
{
    return strcmp(name, ((const GitKey *)key)->name);
}

const GitKey *git_keys_find(const GitKeys *keys, const char *name)
{
    return keys->count ? bsearch(name, keys->items, keys->count, sizeof(GitKey), has_name) : NULL;
}

static const List *values_of(const GitKeys *keys, const char *name)
{
    const GitKey *key = git_keys_find(keys, name);
    return key ? &key->values : &no_values;
}

static bool same_values(const List *a, const List *b)
{
    for (size_t i = 0; i < a->count && i < b->count; i++)
        if (!text_equal(a->items[i], b->items[i]))
            return false;
    return a->count == b->count;
}

bool git_keys_have(const GitKeys *keys, const GitKey *key)
{
    return same_values(&key->values, values_of(keys, key->name));
}

GitKeys git_keys_changes(const GitKeys *from, const GitKeys *to)
{
    GitKeys changes = {0};
    EACH(key, to)
        if (!git_keys_have(from, key))
            git_keys_add(&changes, key);
    EACH(key, from)
        if (git_keys_find(to, key->name) == NULL)
            git_keys_add(&changes, &(GitKey){key->name, .order = key->order});
    git_keys_sort(&changes);
    return changes;
}

bool git_keys_equal(const GitKeys *a, const GitKeys *b)
{
    autokeys changes = git_keys_changes(a, b);
    return changes.count == 0;
}

/* For a key with several values, such as a remote's refspecs, each counts by itself. */
static List merge_values(const List *base, const List *inside, const List *outside)
{
    List merged = {0};
    EACH(value, outside)
        if (list_has(inside, *value) || !list_has(base, *value))
            list_add(&merged, *value);
    EACH(value, inside)
        if (!list_has(base, *value))
            list_add_new(&merged, *value);
    return merged;
}

GitKeys git_keys_merge(const GitKeys *base, const GitKeys *inside, const GitKeys *outside,
                       GitKeys *overruled)
{
    autokeys changes = git_keys_changes(base, inside);
    GitKeys merged = {0};
    EACH(key, outside)
        if (git_keys_find(&changes, key->name) == NULL)
            git_keys_add(&merged, key);
    EACH(change, &changes) {
        const List *old = values_of(base, change->name);
        const List *theirs = values_of(outside, change->name);
        autolist values = {0};
        if (same_values(theirs, old) || same_values(theirs, &change->values)) {
            list_extend(&values, &change->values);
        } else if (old->count > 1 || theirs->count > 1 || change->values.count > 1) {
            values = merge_values(old, &change->values, theirs);
        } else {
            list_extend(&values, theirs);
            git_keys_add(overruled, change);
        }
        if (values.count > 0)
            git_keys_add(&merged, &(GitKey){change->name, values, change->order});
    }
    git_keys_sort(&merged);
    return merged;
}

GitKeys git_keys_join(const GitKeys *weaker, const GitKeys *stronger)
{
    GitKeys joined = {0};
    EACH(key, weaker)
        if (git_keys_find(stronger, key->name) == NULL)
            git_keys_add(&joined, key);
    EACH(key, stronger)
        git_keys_add(&joined, key);
    git_keys_sort(&joined);
    return joined;
}

void git_keys_free(GitKeys *keys)
{
    EACH(key, keys) {
        free(key->name);
        list_free(&key->values);
    }
    free(keys->items);
    *keys = (GitKeys){0};
}
