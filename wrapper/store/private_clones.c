#include "wrapper/store/private_clones.h"

#ifdef __APPLE__
#include <sys/clonefile.h>
#endif

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/private_data.h"
#include "wrapper/store/private_points.h"

enum {
    MAX_NAMES = 2000, /* in one copy-on-write folder; deeper folders are linked, and read-only */
    MAX_COPIED_BYTES = 16 << 20,
    /* A clone gets this time of modification, which it keeps until the sandbox writes to it. */
    UNTOUCHED = 946684800
};

static bool copy_file(int source, int folder, const char *name)
{
#ifdef __APPLE__
    if (fclonefileat(source, folder, name, 0) == 0)
        return true;
#endif
    struct stat status;
    size_t length;
    autofree char *bytes = file_read_descriptor(source, MAX_COPIED_BYTES, &length);
    autoclose int copy =
        bytes != NULL && fstat(source, &status) == 0
            ? openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status.st_mode & 0700)
            : -1;
    return copy >= 0 && file_write_all(copy, bytes, length);
}

static void clone_file(const char *real, int folder, const char *name)
{
    autoclose int source = open(real, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    const struct timespec times[] = {{UNTOUCHED, 0}, {UNTOUCHED, 0}};
    if (source >= 0 && copy_file(source, folder, name))
        utimensat(folder, name, times, AT_SYMLINK_NOFOLLOW);
    else
        (void)!symlinkat(real, folder, name);
}

/* Whether the sandbox has neither made nor changed it. */
static bool is_ours(const char *real, int folder, const char *name, const struct stat *status)
{
    char target[PATH_MAX] = "";
    return S_ISLNK(status->st_mode)
               ? readlinkat(folder, name, target, sizeof target - 1) > 0 && text_equal(target, real)
               : S_ISREG(status->st_mode) && status->st_mtime == UNTOUCHED;
}

/* Removes the sandbox's entry if the machine's has gone or has changed since. */
static void drop_outdated(const char *real, int folder, const char *name)
{
    struct stat copy;
    struct stat original;
    if (fstatat(folder, name, &copy, AT_SYMLINK_NOFOLLOW) != 0)
        return;
    const bool is_gone = lstat(real, &original) != 0;
    if (is_gone && S_ISDIR(copy.st_mode))
        return;
    if (is_gone ? is_ours(real, folder, name, &copy)
                : S_ISREG(copy.st_mode) && file_changed_after(&original, &copy))
        unlinkat(folder, name, 0);
}

typedef struct {
    const Rule *around;
    List queue; /* real folders */
    size_t budget;
} Walk;

static void update_entry(Walk *walk, const char *real, int folder)
{
    const char *name = path_name(real);
    drop_outdated(real, folder, name);
    struct stat status;
    struct stat own;
    const bool has_real = lstat(real, &status) == 0;
    const bool has_own = fstatat(folder, name, &own, AT_SYMLINK_NOFOLLOW) == 0;
    if (has_own ? S_ISDIR(own.st_mode) : has_real && S_ISDIR(status.st_mode))
        list_add(&walk->queue, real);
    else if (has_own || !has_real)
        return;
    else if (S_ISREG(status.st_mode))
        clone_file(real, folder, name);
    else
        (void)!symlinkat(real, folder, name);
}

static void update_folder(Walk *walk, const char *real)
{
    autoclose int parent =
        point_open_parent(walk->around->kept_in, path_rest(real, walk->around->path), true);
    autoclose int theirs = folder_open(AT_FDCWD, real);
    autolist names = folder_list_open(theirs, walk->budget + 1);
    if (names.count > walk->budget) {
        (void)!symlinkat(real, parent, path_name(real));
        walk->budget = 0;
        return;
    }
    walk->budget -= names.count;
    mkdirat(parent, path_name(real), 0700);
    autoclose int folder = folder_open(parent, path_name(real));
    autolist own = folder_list_open(folder, walk->budget);
    EACH(name, &own)
        walk->budget -= list_add_new(&names, *name);
    EACH(name, &names) {
        autofree char *path = path_join(real, *name);
        update_entry(walk, path, folder);
    }
}

static void clone_folder(const Rule *around, const char *real)
{
    Walk walk = {around, .budget = MAX_NAMES};
    list_add(&walk.queue, real);
    for (size_t i = 0; i < walk.queue.count; i++)
        update_folder(&walk, walk.queue.items[i]);
    list_free(&walk.queue);
}

static void add_link(const Scope *scope, const char *real)
{
    const Rule *around = private_data_around(scope, real);
    autofree char *parent = path_parent(real);
    if (around == NULL || text_equal(around->path, real) ||
        zone_is_readable(scope_decide(scope, parent).zone))
        return;
    autoclose int folder = point_open_parent(around->kept_in, path_rest(real, around->path), true);
    (void)!symlinkat(real, folder, path_name(real));
}

void clones_update(const Scope *scope)
{
    EACH(rule, &scope->rules) {
        const Verdict verdict = scope_decide(scope, rule->path);
        if (verdict.rule != rule || !zone_is_readable(verdict.zone) ||
            rule->file_id.kind == KIND_MISSING || rule->purpose == PURPOSE_STORAGE)
            continue;
        if (rule_is_copy_on_write(rule))
            clone_folder(private_data_around(scope, rule->path), rule->path);
        else
            add_link(scope, rule->path);
    }
    EACH(link, &scope->links)
        if (!link->pinned)
            add_link(scope, link->path);
}
