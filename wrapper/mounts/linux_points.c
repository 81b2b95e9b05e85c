#include "wrapper/mounts/linux_points.h"

#include <inttypes.h>
#include <sys/random.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/mounts/linux_tree.h"

#define CLOSED_FOLDER PLAN_SESSION_FOLDER "/.attached"

/* The sandbox's own file keeps its content under another name. */
static bool move_aside(int folder, const char *name)
{
    unsigned number = 0;
    autofree char *aside = xasprintf("%.200s.private-%08x", name,
                                     getrandom(&number, sizeof number, 0) > 0 ? number : 0);
    return renameat(folder, name, folder, aside) == 0;
}

static bool make_folder(int parent, const char *name, mode_t mode)
{
    if (mkdirat(parent, name, mode) == 0)
        return true;
    autoclose int found = errno == EEXIST ? open_exactly(parent, name) : -1;
    return found >= 0 && (file_id_at(found).kind == KIND_FOLDER ||
                          (move_aside(parent, name) && mkdirat(parent, name, mode) == 0));
}

static bool make_file(int parent, const char *name, const char *text, mode_t mode)
{
    if (*text == '\0' && mknodat(parent, name, S_IFREG | mode, 0) == 0)
        return true;
    autoclose int found = open_exactly(parent, name);
    if (file_id_at(found).kind == KIND_FILE && *text == '\0')
        return true;
    autoclose int fd = found < 0 || move_aside(parent, name)
                           ? openat(parent, name, O_WRONLY | O_CREAT | O_EXCL, mode)
                           : -1;
    /* Another sandbox of the same launcher may be starting too. */
    return fd >= 0 ? file_write_all(fd, text, strlen(text)) : errno == EEXIST;
}

static bool make_link(int parent, const char *name, const char *target)
{
    char present[PATH_MAX] = "";
    if (symlinkat(target, parent, name) == 0)
        return true;
    if (errno != EEXIST)
        return false;
    const bool is_link = readlinkat(parent, name, present, sizeof present - 1) > 0;
    return text_equal(present, target) ||
           ((is_link ? unlinkat(parent, name, 0) == 0 : move_aside(parent, name)) &&
            symlinkat(target, parent, name) == 0);
}

static bool pin(int parent, const char *name)
{
    autoclose int folder = open_exactly(parent, name);
    if (folder < 0 || is_mount_root(folder))
        return folder >= 0;
    autoclose int copy = tree_clone(folder, true);
    return tree_attach(copy, folder);
}

/* In the hidden home, a needless mkdir(2) or stat(2) would wait for its server. */
static int open_folder(int parent, const char *name)
{
    int folder = open_exactly(parent, name);
    struct statx status;
    if (statx(folder, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE, &status) == 0 &&
        S_ISDIR(status.stx_mode))
        return folder;
    close_descriptor(&folder);
    return make_folder(parent, name, 0700) ? open_exactly(parent, name) : -1;
}

/* Opens the folder around `path`, and on the way creates or pins each one. */
static int open_parent(int top, const char *path, bool pins)
{
    autolist names = list_split(path, "/");
    int folder = dup(top);
    for (size_t i = 0; i + 1 < names.count && folder >= 0; i++) {
        autoclose int parent = folder;
        const char *name = names.items[i];
        folder = !pins               ? open_folder(parent, name)
                 : pin(parent, name) ? open_exactly(parent, name)
                                     : -1;
    }
    return folder;
}

bool point_create_step(int folder, const char *path, const Mount *step)
{
    autoclose int parent = open_parent(folder, path, false);
    const char *name = path_name(step->path);
    if (parent < 0)
        return false;
    if (step->kind == MOUNT_LINK)
        return make_link(parent, name, step->source);
    return step->kind == MOUNT_UNLISTED ? make_folder(parent, name, 0111)
                                        : make_file(parent, name, step->source,
                                                    text_starts(step->source, "#!") ? 0555 : 0444);
}

/* A mount point can outlast its mount. A file must not be read as an empty one then. */
bool point_create(int folder, const char *path, int tree, MountKind around)
{
    autoclose int parent = open_parent(folder, path, false);
    const char *name = strchr(path, '/') ? path_name(path) : path;
    return parent >= 0 && (file_id_at(tree).kind == KIND_FOLDER
                               ? make_folder(parent, name, around == MOUNT_KEPT ? 0700 : 0111)
                               : make_file(parent, name, "", 0));
}

int point_open_tmpfs(const char *path, const char **rest)
{
    autofree char *root = xstrdup(path);
    autoclose int folder = -1;
    do {
        path_ascend(root);
        close_descriptor(&folder);
        folder = open_exactly(AT_FDCWD, root);
    } while (!is_mount_root(folder) && !text_equal(root, "/"));
    *rest = path_rest(path, root);
    int copy = text_equal(root, "/") ? -1 : tree_clone(folder, false);
    if (copy >= 0 && !tree_set_writable(copy, true))
        close_descriptor(&copy);
    return copy;
}

int point_create_live(const char *path, int tree, MountKind around)
{
    const char *rest;
    autoclose int tmpfs = point_open_tmpfs(path, &rest);
    return tmpfs >= 0 && point_create(tmpfs, rest, tree, around) ? open_exactly(AT_FDCWD, path)
                                                                 : -1;
}

bool point_pin_parents(int folder, const char *path)
{
    autoclose int parent = open_parent(folder, path, true);
    return parent >= 0;
}

char *point_kept_for(const char *path)
{
    return xasprintf(CLOSED_FOLDER "/%016" PRIx64, text_hash(path));
}

bool point_keep_attached(const char *path)
{
    const char *closed;
    autoclose int tmpfs = point_open_tmpfs(CLOSED_FOLDER, &closed);
    autoclose int parent = open_parent(tmpfs, closed, false);
    autoclose int tree = open_exactly(AT_FDCWD, path);
    autoclose int copy = tree_clone(tree, true);
    autofree char *name = point_kept_for(path);
    autoclose int point = make_folder(parent, path_name(CLOSED_FOLDER), 0)
                              ? point_create_live(name, copy, MOUNT_SEALED)
                              : -1;
    return tree_attach(copy, point);
}
