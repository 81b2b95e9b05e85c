#include "wrapper/store/private_layers.h"

#ifndef __APPLE__
#include <sys/xattr.h>
#endif

#include "base/file.h"
#include "base/path.h"
#include "wrapper/scope/private_data.h"

enum {
    /* Settings lie near the top. A package store is too large to compare at each start. */
    MAX_COMPARED = 2000,
    MAX_DEPTH = 128
};

/* The sandbox has deleted the real folder and made a new one, so nothing shows through. */
static bool is_opaque(int folder)
{
#ifdef __APPLE__
    (void)folder;
    return false;
#else
    return fgetxattr(folder, "user.overlay.opaque", NULL, 0) > 0;
#endif
}

/* Compares one folder, and adds to `queue` those in it that both sides have. */
static void drop_outdated_in(const char *changes, const char *real, const char *inner, List *queue,
                             size_t *budget)
{
    autofree char *own_path = path_join(changes, inner);
    autofree char *real_path = path_join(real, inner);
    autoclose int own = folder_open(AT_FDCWD, own_path);
    autoclose int theirs = folder_open(AT_FDCWD, real_path);
    autolist names = is_opaque(own) ? (List){0} : folder_list_open(own, *budget);
    *budget -= names.count;
    EACH(name, &names) {
        struct stat copy;
        struct stat original;
        if (fstatat(theirs, *name, &original, AT_SYMLINK_NOFOLLOW) != 0 ||
            fstatat(own, *name, &copy, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (S_ISDIR(copy.st_mode) && S_ISDIR(original.st_mode))
            list_take(queue, path_join(inner, *name));
        else if (!S_ISDIR(copy.st_mode) && file_changed_after(&original, &copy))
            unlinkat(own, *name, 0);
    }
}

/* Paths are safe here: no sandbox can write a layer that this process holds. */
static void drop_outdated(const char *changes, const char *real)
{
    autolist queue = {0};
    list_add(&queue, ".");
    size_t budget = MAX_COMPARED;
    for (size_t i = 0; i < queue.count && budget > 0; i++)
        drop_outdated_in(changes, real, queue.items[i], &queue, &budget);
}

bool layer_prepare(const Rule *rule, unsigned layer)
{
    autofree char *changes = private_data_layer(rule->kept_in, layer);
    autofree char *work = private_data_work(rule->kept_in, layer);
    /* A start that was killed may have left a mark there, over which the kernel does not mount. */
    autofree char *mark = path_join(work, "work");
    drop_outdated(changes, rule->path);
    return file_remove_tree(mark) && folder_create(work);
}

static void merge_at(int from, int into, const char *name, const char *new_name, int depth)
{
    autoclose int source = folder_open(from, name);
    autoclose int target = folder_open(into, new_name);
    struct stat ours;
    struct stat theirs;
    if (source >= 0 && target >= 0 && !is_opaque(source) && depth < MAX_DEPTH) {
        autolist names = folder_list_open(source, SIZE_MAX);
        /* Go makes the folders of its module cache read-only. */
        fchmod(source, 0700);
        EACH(child, &names)
            merge_at(source, target, *child, *child, depth + 1);
        unlinkat(from, name, AT_REMOVEDIR);
    } else if (fstatat(from, name, &ours, AT_SYMLINK_NOFOLLOW) == 0 &&
               fstatat(into, new_name, &theirs, AT_SYMLINK_NOFOLLOW) == 0 &&
               file_changed_after(&theirs, &ours)) {
        file_remove_at(from, name);
    } else if (file_remove_at(into, new_name)) {
        renameat(from, name, into, new_name);
    }
}

void layer_merge(const Rule *rule, unsigned layer)
{
    autofree char *changes = private_data_layer(rule->kept_in, layer);
    autofree char *work = private_data_work(rule->kept_in, layer);
    if (access(changes, F_OK) != 0)
        return;
    drop_outdated(changes, rule->path);
    merge_at(AT_FDCWD, AT_FDCWD, changes, rule->kept_in, 0);
    file_remove_at(AT_FDCWD, work);
}
