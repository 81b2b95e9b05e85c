#include "wrapper/undo/restore.h"

#include <sodium.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/undo/scan.h"

typedef struct {
    char *path;
    mode_t mode;
    size_t order;
    int *cause; /* for a failure; may be NULL */
} Mode;

typedef struct {
    Store *store;
    int top;     /* the folder around the workspace */
    Mode *items; /* for the end: of the folders that are restored, or had to be opened */
    size_t count;
    bool is_closing;
    const char *draft; /* random, so that the sandbox cannot have taken the name */
} Restorer;

static void set_mode_later(Restorer *restorer, const char *path, mode_t mode, int *cause)
{
    const Mode later = {xstrdup(path), mode & ALLPERMS, restorer->count, cause};
    PUSH(restorer, later);
}

static const char *name_of(const Restorer *restorer, const char *path)
{
    return *path == '\0'       ? path_name(restorer->store->workspace)
           : strchr(path, '/') ? path_name(path)
                               : path;
}

/* Opens each folder on the way, also one that its owner has closed. */
static int open_parent(Restorer *restorer, const char *path)
{
    if (*path == '\0')
        return dup(restorer->top);
    autofree char *above =
        xstrndup(path, strchr(path, '/') ? (size_t)(strrchr(path, '/') - path) : 0);
    autoclose int parent = open_parent(restorer, above);
    const char *name = name_of(restorer, above);
    struct stat status;
    if (parent < 0 || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return -1;
    if (S_ISDIR(status.st_mode) && (status.st_mode & S_IRWXU) != S_IRWXU && !restorer->is_closing &&
        fchmodat(parent, name, (status.st_mode & ALLPERMS) | S_IRWXU, AT_SYMLINK_NOFOLLOW) == 0)
        set_mode_later(restorer, above, status.st_mode, NULL);
    return folder_open(parent, name);
}

/* The change time would not do, since reading a closed file changes its mode for a moment. */
static char *stamp_of(int folder, const char *name)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return NULL;
    const struct timespec time = file_write_time(&status);
    return xasprintf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                     (intmax_t)time.tv_sec, time.tv_nsec);
}

/* Storing it again also mends its object, should that be damaged. */
static bool is_saved(Restorer *restorer, int folder, const char *name, const Node *expected)
{
    Objects *objects = &restorer->store->objects;
    Scan scan = {objects, UINT64_MAX, UINT64_MAX, .forces = true};
    Node found;
    autofree char *before = stamp_of(folder, name);
    if (!scan_one(&scan, folder, name, &found))
        return false;
    /* Reading a large file takes long enough for a program to save another in its place. */
    autofree char *after = stamp_of(folder, name);
    errno = RESTORE_CHANGED;
    return node_equal(&found, expected) && text_equal(before, after);
}

static bool is_available(const Restorer *restorer, const Node *node)
{
    autoclose int object = node->kind == NODE_FILE || node->kind == NODE_LINK
                               ? objects_open_checked(&restorer->store->objects, node->hash)
                               : dup(restorer->top);
    return object >= 0;
}

/* A file or link is replaced by another in one step, so only the rest is removed first. */
static bool is_in_the_way(const Difference *difference)
{
    const NodeKind wanted = difference->before.kind;
    const NodeKind found = difference->after.kind;
    return found != NODE_ABSENT &&
           (wanted == NODE_ABSENT || (wanted == NODE_FOLDER) != (found == NODE_FOLDER));
}

static bool remove_one(Restorer *restorer, const Difference *difference)
{
    autoclose int folder = open_parent(restorer, difference->path);
    const char *name = name_of(restorer, difference->path);
    const bool is_folder = difference->after.kind == NODE_FOLDER;
    return folder >= 0 && is_available(restorer, &difference->before) &&
           (is_folder || is_saved(restorer, folder, name, &difference->after)) &&
           unlinkat(folder, name, is_folder ? AT_REMOVEDIR : 0) == 0;
}

static bool write_draft(const Restorer *restorer, int folder, const Node *node)
{
    const Objects *objects = &restorer->store->objects;
    if (node->kind == NODE_LINK) {
        autobuffer target = {0};
        return objects_read(objects, node->hash, &target) &&
               symlinkat(target.data, folder, restorer->draft) == 0;
    }
    autoclose int object = objects_open_checked(objects, node->hash);
    autoclose int draft =
        object >= 0 ? objects_copy(object, folder, restorer->draft, UINT64_MAX) : -1;
    return draft >= 0 && fchmod(draft, node->mode) == 0 && futimens(draft, NULL) == 0;
}

static bool create_one(Restorer *restorer, const Difference *difference)
{
    autoclose int folder = open_parent(restorer, difference->path);
    const char *name = name_of(restorer, difference->path);
    if (folder < 0)
        return false;
    if (difference->before.kind == NODE_FOLDER)
        return difference->after.kind == NODE_FOLDER || mkdirat(folder, name, S_IRWXU) == 0;
    const Node expected = is_in_the_way(difference) ? (Node){0} : difference->after;
    const bool created = write_draft(restorer, folder, &difference->before) &&
                         is_saved(restorer, folder, name, &expected) &&
                         renameat(folder, restorer->draft, folder, name) == 0;
    const int cause = errno;
    if (!created)
        unlinkat(folder, restorer->draft, 0);
    errno = cause;
    return created;
}

/* What lies in a folder comes before it, and for one path the last mode comes first. */
static int compare_modes(const void *first, const void *second)
{
    const Mode *a = first;
    const Mode *b = second;
    const int order = strcmp(b->path, a->path);
    return order != 0 ? order : a->order < b->order ? 1 : -1;
}

static void set_modes(Restorer *restorer)
{
    if (restorer->count > 0)
        qsort(restorer->items, restorer->count, sizeof(Mode), compare_modes);
    restorer->is_closing = true;
    EACH(later, restorer) {
        if (later > restorer->items && text_equal(later->path, later[-1].path))
            continue;
        autoclose int folder = open_parent(restorer, later->path);
        const char *name = name_of(restorer, later->path);
        struct stat status;
        if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISDIR(status.st_mode) &&
            fchmodat(folder, name, later->mode, AT_SYMLINK_NOFOLLOW) != 0 && later->cause != NULL)
            *later->cause = errno;
    }
    EACH(later, restorer)
        free(later->path);
    free(restorer->items);
}

int *restore(Store *store, const Differences *differences)
{
    autoclose int top = beneath_open_parent(store->workspace);
    autofree char *draft = xasprintf(RESTORE_DRAFT "%08x", (unsigned)randombytes_random());
    Restorer restorer = {store, .top = top, .draft = draft};
    int *causes = xcalloc(differences->count + 1, sizeof *causes);
    for (size_t i = differences->count; i-- > 0;)
        if (is_in_the_way(&differences->items[i]) && !remove_one(&restorer, &differences->items[i]))
            causes[i] = errno;
    for (size_t i = 0; i < differences->count; i++)
        if (causes[i] == 0 && differences->items[i].before.kind != NODE_ABSENT &&
            !create_one(&restorer, &differences->items[i]))
            causes[i] = errno;
    for (size_t i = 0; i < differences->count; i++)
        if (causes[i] == 0 && differences->items[i].before.kind == NODE_FOLDER)
            set_mode_later(&restorer, differences->items[i].path, differences->items[i].before.mode,
                           &causes[i]);
    set_modes(&restorer);
    return causes;
}
