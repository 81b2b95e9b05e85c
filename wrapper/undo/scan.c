#include "wrapper/undo/scan.h"

#include <dirent.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/undo/rebuilt.h"

#define SECOND 1000000000ULL

enum {
    CLOCK_TICK = 20000000 /* in nanoseconds: how far a file's times may lag behind the clock */
};

/* Where an entry is. */
typedef struct {
    int folder;
    const char *name;
    unsigned depth;
    bool in_git;
} Place;

static uint64_t nanoseconds(struct timespec time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* A file that is written again within the same tick keeps its ctime. Some tick every two seconds.
 */
static Node node_for(const Scan *scan, NodeKind kind, const struct stat *status)
{
    const uint64_t changed = nanoseconds(file_change_time(status));
    const uint64_t tick = changed % SECOND == 0 ? 2 * SECOND : CLOCK_TICK;
    return (Node){NULL,
                  kind,
                  (uint16_t)(status->st_mode & ALLPERMS),
                  (uint32_t)status->st_ino,
                  (uint64_t)status->st_size,
                  .changed = changed + tick < scan->began ? changed : 0};
}

static bool vouches(const Node *previous, const Node *node)
{
    return previous->kind == node->kind && node->changed != 0 &&
           previous->changed == node->changed && previous->inode == node->inode &&
           previous->size == node->size;
}

static bool set_mode(Place place, mode_t mode)
{
    return fchmodat(place.folder, place.name, mode & ALLPERMS, AT_SYMLINK_NOFOLLOW) == 0;
}

static bool store_link(Scan *scan, Place place, Node *node)
{
    char target[PATH_MAX];
    const ssize_t length = readlinkat(place.folder, place.name, target, sizeof target);
    node->mode = 0;
    node->kind = length < 0 ? NODE_UNREAD : NODE_LINK;
    return length < 0 || objects_add(scan->objects, target, (size_t)length, &node->hash);
}

static bool store_file(Scan *scan, Place place, Node *node)
{
    const int flags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    autoclose int file = openat(place.folder, place.name, flags);
    if (file < 0 && errno == EACCES && scan->forces && set_mode(place, node->mode | S_IRUSR)) {
        file = openat(place.folder, place.name, flags);
        set_mode(place, node->mode);
    }
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        node->kind = file < 0 && errno == ENOENT ? NODE_ABSENT : NODE_UNREAD;
        return true;
    }
    *node = node_for(scan, NODE_FILE, &status);
    if (objects_add_file(scan->objects, file, place.in_git ? scan->room : scan->max_file_size,
                         &node->size, &node->hash))
        return true;
    node->kind = NODE_LARGE;
    return errno == EFBIG;
}

static bool scan_leaf(Scan *scan, Place place, const struct stat *status, const Node *previous,
                      Node *node)
{
    *node = node_for(scan, S_ISLNK(status->st_mode) ? NODE_LINK : NODE_FILE, status);
    if (!S_ISLNK(status->st_mode) && !S_ISREG(status->st_mode)) {
        *node = (Node){.kind = NODE_SPECIAL};
    } else if (vouches(previous, node)) {
        *node = *previous;
    } else if (node->size > scan->max_file_size && !place.in_git) {
        /* A repository without its largest pack would be of no use. */
        node->kind = NODE_LARGE;
    } else if (scan->only_measures) {
        scan->objects->added += objects_size_on_disk(node->size);
    } else if (node->size > scan->room - MIN(scan->room, scan->objects->added)) {
        errno = EDQUOT;
        return false;
    } else {
        return (node->kind == NODE_LINK ? store_link : store_file)(scan, place, node);
    }
    return true;
}

static bool scan_entry(Scan *scan, Place place, const Node *previous, Node *node);

/* Unlike folder_list_open(), this tells an empty folder from one that cannot be read. */
static bool list_names(DIR *folder, List *names)
{
    errno = 0;
    for (const struct dirent *entry;
         names->count <= SCAN_MAX_ENTRIES && (entry = readdir(folder)) != NULL; errno = 0)
        if (!text_equal(entry->d_name, ".") && !text_equal(entry->d_name, ".."))
            list_add(names, entry->d_name);
    const bool is_whole = errno == 0;
    list_sort(names);
    return is_whole;
}

static bool scan_names(Scan *scan, Place inside, const List *names, const Node *previous,
                       Node *node)
{
    autotree before = {0};
    autotree tree = {0};
    if (!tree_read(scan->objects, previous, &before, NULL, NULL))
        tree_free(&before);
    const bool in_git = inside.in_git;
    for (size_t i = 0; i < names->count; i++) {
        inside.name = names->items[i];
        inside.in_git = in_git || text_equal(inside.name, ".git");
        const bool is_in_step = i < before.count && text_equal(before.items[i].name, inside.name);
        Node child;
        if (!scan_entry(scan, inside,
                        is_in_step ? &before.items[i] : tree_find(&before, inside.name), &child))
            return false;
        child.name = inside.name;
        if (child.kind != NODE_ABSENT)
            PUSH(&tree, child);
    }
    node->hash = previous->hash;
    if (scan->only_measures && before.count != tree.count)
        scan->objects->added += OBJECTS_BLOCK;
    return scan->only_measures || tree_write(scan->objects, &tree, &before, &node->hash);
}

/* A folder that has been kept stays kept, or a planted CACHEDIR.TAG would hide what is done in it.
 */
static bool scan_folder(Scan *scan, Place place, const struct stat *status, const Node *previous,
                        Node *node)
{
    const bool may_skip = place.depth > 0 && !place.in_git && previous->kind != NODE_FOLDER;
    *node = (Node){.kind = NODE_FOLDER, .mode = (uint16_t)(status->st_mode & ALLPERMS)};
    scan->device = place.depth == 0 ? status->st_dev : scan->device;
    if (status->st_dev != scan->device || file_is_same(status, scan->own_folder))
        *node = (Node){.kind = NODE_FOREIGN};
    else if (may_skip && name_is_rebuilt(place.name))
        *node = (Node){.kind = NODE_REBUILT};
    if (node->kind != NODE_FOLDER)
        return true;

    const mode_t opened = node->mode | SCAN_FOLDER_MODE;
    const bool is_forced = scan->forces && node->mode != opened && set_mode(place, opened);
    const int fd = place.depth < SCAN_MAX_DEPTH ? folder_open(place.folder, place.name) : -1;
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    autolist names = {0};
    bool succeeded = true;
    if (folder == NULL || !list_names(folder, &names))
        *node = (Node){.kind = NODE_UNREAD};
    else if (may_skip && folder_is_rebuilt(place.folder, place.name, fd, &names))
        *node = (Node){.kind = NODE_REBUILT};
    else
        succeeded = scan_names(scan, (Place){fd, NULL, place.depth + 1, place.in_git}, &names,
                               previous, node);
    const int cause = errno;
    if (is_forced)
        set_mode(place, status->st_mode);
    if (folder != NULL)
        closedir(folder);
    errno = cause;
    return succeeded;
}

static bool may_go_on(Scan *scan)
{
    if (++scan->entries > SCAN_MAX_ENTRIES)
        errno = E2BIG;
    else if (!scan->only_measures && scan->objects->added > scan->room)
        errno = EDQUOT;
    else if (scan->goes_on != NULL && !scan->goes_on(scan->context, scan->entries))
        errno = ECANCELED;
    else
        return true;
    return false;
}

static bool scan_entry(Scan *scan, Place place, const Node *previous, Node *node)
{
    struct stat status;
    if (!may_go_on(scan))
        return false;
    if (fstatat(place.folder, place.name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        *node = (Node){.kind = errno == ENOENT ? NODE_ABSENT : NODE_UNREAD};
    else if (!(S_ISDIR(status.st_mode) ? scan_folder : scan_leaf)(scan, place, &status, previous,
                                                                  node))
        return false;
    scan->files += !place.in_git && (node->kind == NODE_FILE || node->kind == NODE_LINK);
    scan->unread += node->kind == NODE_UNREAD;
    scan->skipped += !node_is_kept(node) && node->kind != NODE_UNREAD;
    return true;
}

bool scan_workspace(Scan *scan, const char *workspace, const Node *previous, Node *root)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    scan->began = nanoseconds(now);
    scan->entries = scan->files = scan->skipped = scan->unread = 0;
    autoclose int parent = beneath_open_parent(workspace);
    if (parent < 0 ||
        !scan_entry(scan, (Place){parent, .name = path_name(workspace)}, previous, root))
        return false;
    errno = root->kind == NODE_UNREAD ? EACCES : ENOENT;
    return root->kind == NODE_FOLDER;
}

bool scan_one(Scan *scan, int folder, const char *name, Node *node)
{
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0)
        return scan_leaf(scan, (Place){folder, name, .in_git = true}, &status, &(Node){0}, node);
    *node = (Node){0};
    return errno == ENOENT;
}
