/* A folder is compared as a configuration is: its keys are paths, and its values fingerprints. */
#include "wrapper/git/hooks_copy.h"

#include <dirent.h>
#include <inttypes.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/git/beneath.h"

#define UNFINISHED ".scopeshelf-new"

enum {
    MAX_ENTRIES = 1024,
    MAX_DEPTH = 8,
    MAX_HASHED_BYTES = 64 << 10, /* a larger file is known by its size and time */
    MAX_SHOWN_BYTES = 1 << 20,
    MAX_COPIED_BYTES = 256 << 20
};

typedef struct {
    const GitCopy *copy;
    GitKeys *files;
    List *samples; /* may be NULL */
    size_t entries;
} Walk;

typedef struct {
    int real;
    int inside;
    GitKeys real_files;
    GitKeys inside_files;
    GitKeys wanted;
    GitKeys overruled;
    List samples;
} Merge;

/* One file or link. */
typedef struct {
    Buffer content;
    struct stat status;
} Hook;

static void hook_free(Hook *hook)
{
    buffer_free(&hook->content);
}

static void merge_free(Merge *merge)
{
    close_descriptor(&merge->real);
    close_descriptor(&merge->inside);
    git_keys_free(&merge->real_files);
    git_keys_free(&merge->inside_files);
    git_keys_free(&merge->wanted);
    git_keys_free(&merge->overruled);
    list_free(&merge->samples);
}

static int open_parent(int top, const char *path, bool create)
{
    autofree char *parent = xstrndup(path, (size_t)(path_name(path) - path));
    return beneath_open_folder(top, parent, create);
}

static bool read_hook(int top, const char *path, size_t limit, Hook *hook)
{
    autoclose int folder = open_parent(top, path, false);
    const char *name = path_name(path);
    if (folder < 0 || fstatat(folder, name, &hook->status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    char target[PATH_MAX];
    const ssize_t length = readlinkat(folder, name, target, sizeof target);
    if (S_ISLNK(hook->status.st_mode) && length > 0)
        buffer_append(&hook->content, target, (size_t)length);
    else
        hook->content.data = beneath_read(folder, name, limit, &hook->content.length);
    return hook->content.data != NULL;
}

static bool write_hook(int top, const char *path, const Hook *hook)
{
    autoclose int folder = open_parent(top, path, true);
    const Buffer *content = &hook->content;
    const bool is_link = S_ISLNK(hook->status.st_mode);
    unlinkat(folder, UNFINISHED, 0);
    autoclose int fd = is_link ? -1
                               : beneath_create(folder, UNFINISHED, content->data, content->length,
                                                hook->status.st_mode & S_IXUSR ? 0755 : 0644);
    if (is_link ? symlinkat(content->data, folder, UNFINISHED) != 0 : fd < 0)
        return false;
    const struct timespec time = {hook->status.st_mtime, 0};
    if (fd >= 0 && time.tv_sec != 0)
        futimens(fd, (struct timespec[]){time, time});
    unlinkat(folder, path_name(path), AT_REMOVEDIR);
    return renameat(folder, UNFINISHED, folder, path_name(path)) == 0;
}

static bool remove_hook(int top, const char *path)
{
    autoclose int folder = open_parent(top, path, false);
    return (folder >= 0 && unlinkat(folder, path_name(path), 0) == 0) || errno == ENOENT;
}

/* Where a link leads if it lies at `path` in the real folder. */
static char *link_target(const GitCopy *copy, const char *path, const char *target)
{
    autofree char *joined =
        *target == '/' ? xstrdup(target) : xasprintf("%s/%s/../%s", copy->path, path, target);
    return path_clean(joined);
}

static char *fingerprint(const GitCopy *copy, int folder, const char *path)
{
    AUTO(hook_free) Hook hook = {0};
    const bool is_read = read_hook(folder, path_name(path), MAX_HASHED_BYTES, &hook);
    if (is_read && S_ISLNK(hook.status.st_mode)) {
        autofree char *target = link_target(copy, path, hook.content.data);
        return xasprintf("l%016" PRIx64, text_hash(target));
    }
    if (!S_ISREG(hook.status.st_mode))
        return NULL;
    uint64_t hash = is_read ? 0 : (uint64_t)hook.status.st_mtime;
    for (size_t at = 0; is_read && at < hook.content.length;
         at += strlen(hook.content.data + at) + 1)
        hash = hash * 31 + text_hash(hook.content.data + at);
    return xasprintf("%c%016" PRIx64 "+%jd", hook.status.st_mode & S_IXUSR ? 'x' : 'f', hash,
                     (intmax_t)hook.status.st_size);
}

static bool walk_folder(Walk *walk, int top, const char *name, const char *prefix, int depth)
{
    const int folder = beneath_open_folder(top, name, false);
    DIR *stream = folder >= 0 ? fdopendir(folder) : NULL;
    if (stream == NULL)
        return false;
    bool complete = true;
    for (const struct dirent *entry; complete && (entry = readdir(stream)) != NULL;) {
        const char *child = entry->d_name;
        if (text_equal(child, ".") || text_equal(child, "..") || text_equal(child, UNFINISHED))
            continue;
        errno = EFBIG;
        complete = ++walk->entries <= MAX_ENTRIES && depth <= MAX_DEPTH;
        autofree char *path = xasprintf("%s%s", prefix, child);
        /* git never runs its samples, and looking at each would slow every start. */
        if (depth == 0 && text_ends(child, ".sample") && walk->samples != NULL)
            list_add(walk->samples, child);
        if (!complete || (depth == 0 && text_ends(child, ".sample")) || strchr(child, '\n'))
            continue;
        autofree char *print = fingerprint(walk->copy, folder, path);
        autofree char *inner = xasprintf("%s/", path);
        if (print != NULL)
            git_keys_add_value(walk->files, path, print);
        else
            complete = walk_folder(walk, folder, child, inner, depth + 1) || errno != EFBIG;
    }
    closedir(stream);
    errno = EFBIG;
    return complete;
}

static bool read_folder(const GitCopy *copy, int folder, GitKeys *files, List *samples)
{
    const bool complete = walk_folder(&(Walk){copy, files, .samples = samples}, folder, ".", "", 0);
    git_keys_sort(files);
    return complete;
}

static GitKeys read_base(const char *text)
{
    GitKeys files = {0};
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        char *blank = strchr(*line, ' ');
        if (blank == NULL)
            continue;
        *blank = '\0';
        git_keys_add_value(&files, blank + 1, *line);
    }
    git_keys_sort(&files);
    return files;
}

static void set_base(GitCopy *copy, const GitKeys *files)
{
    autobuffer text = {0};
    buffer_add(&text, "");
    EACH(file, files)
        buffer_printf(&text, "%s %s\n", *file->values.items, file->name);
    git_copy_set_base(copy, text.data);
}

static int open_real(const GitCopy *copy)
{
    return beneath_open_folder(copy->folder, "hooks", false);
}

/* It is never replaced, because running sandboxes have it mounted. */
static int open_inside(const GitCopy *copy)
{
    const int folder = beneath_open_folder(copy->store->hooks, copy->name, false);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && (status.st_mode & S_IRWXU) == S_IRWXU)
        return folder;
    close_descriptor(&(int){folder});
    unlinkat(copy->store->hooks, copy->name, 0);
    if (mkdirat(copy->store->hooks, copy->name, 0700) != 0)
        (void)!fchmodat(copy->store->hooks, copy->name, 0700, AT_SYMLINK_NOFOLLOW);
    return beneath_open_folder(copy->store->hooks, copy->name, false);
}

/* Without a base, all that the copy has is left from another repository. */
static bool merge_folders(const GitCopy *copy, Merge *merge)
{
    *merge = (Merge){.inside = open_inside(copy), .real = -1};
    if (merge->inside < 0 || !read_folder(copy, merge->inside, &merge->inside_files, NULL))
        return false;
    merge->real = open_real(copy);
    if (merge->real < 0 ? errno != ENOENT
                        : !read_folder(copy, merge->real, &merge->real_files, &merge->samples))
        return false;
    autokeys base = read_base(copy->base ? copy->base : "");
    merge->wanted = git_keys_merge(&base, copy->base ? &merge->inside_files : &base,
                                   &merge->real_files, &merge->overruled);
    return true;
}

/* Without mounts, the copy is used from where it is kept, so a link out of it must be absolute. */
static bool copy_inwards(const GitCopy *copy, int real, int inside, const char *path)
{
    AUTO(hook_free) Hook hook = {0};
    if (!read_hook(real, path, MAX_COPIED_BYTES, &hook))
        return errno == ENOENT && remove_hook(inside, path);
    if (S_ISLNK(hook.status.st_mode) && system_selected() == SYSTEM_MACOS) {
        autofree char *target = link_target(copy, path, hook.content.data);
        if (!path_within(target, copy->path)) {
            buffer_free(&hook.content);
            buffer_add(&hook.content, target);
        }
    }
    return write_hook(inside, path, &hook);
}

static void keep_overruled(GitCopy *copy, int inside, const char *path)
{
    autoclose int folder = open_parent(inside, path, false);
    autofree char *kept = xasprintf("%s.inside", path);
    if (renameat(folder, path_name(path), folder, path_name(kept)) == 0)
        git_copy_note(copy, _("%s has changed outside too; the sandbox's own is now called %s"),
                      path, kept);
}

static void put_aside_if_too_large(GitCopy *copy)
{
    autoclose int inside = open_inside(copy);
    autokeys files = {0};
    autofree char *aside =
        xasprintf("%s/" GIT_STORE_BASES "/%s.old", copy->store->path, copy->name);
    if (inside < 0 || read_folder(copy, inside, &files, NULL) || !file_remove_tree(aside) ||
        renameat(copy->store->hooks, copy->name, copy->store->bases, path_name(aside)) != 0)
        return;
    git_copy_note(copy, _("the sandbox's copy was broken, and has been moved to %s"), aside);
    git_copy_set_base(copy, "");
}

static bool sync_hooks(GitCopy *copy, GitSyncMode mode, GitKeys *inside_only)
{
    if (mode == GIT_SYNC_START)
        put_aside_if_too_large(copy);
    AUTO(merge_free) Merge merge;
    if (!merge_folders(copy, &merge))
        return false;
    EACH(file, &merge.overruled)
        keep_overruled(copy, merge.inside, file->name);
    autokeys changes = git_keys_changes(&merge.inside_files, &merge.wanted);
    EACH(file, &changes)
        if (file->values.count == 0 && !remove_hook(merge.inside, file->name))
            return false;
    EACH(file, &changes)
        if (file->values.count > 0 && !copy_inwards(copy, merge.real, merge.inside, file->name))
            return false;
    if (copy->base == NULL && strstr(copy->path, "/modules/") == NULL)
        EACH(sample, &merge.samples)
            copy_inwards(copy, merge.real, merge.inside, *sample);
    set_base(copy, &merge.real_files);
    *inside_only = git_keys_changes(&merge.real_files, &merge.wanted);
    return true;
}

static void list_hooks(const GitCopy *copy, GitChanges *changes)
{
    AUTO(merge_free) Merge merge;
    if (!merge_folders(copy, &merge))
        return;
    autokeys inside_only = git_keys_changes(&merge.real_files, &merge.wanted);
    EACH(file, &inside_only) {
        Hook hook = {0};
        if (file->values.count > 0)
            read_hook(merge.inside, file->name, MAX_SHOWN_BYTES, &hook);
        git_changes_add(changes, file, &merge.real_files);
        changes->items[changes->count - 1].content = hook.content;
        changes->items[changes->count - 1].mode = hook.status.st_mode;
    }
}

static bool adopt_hook(const GitCopy *copy, const GitChange *change)
{
    autoclose int real = beneath_open_folder(copy->folder, "hooks", true);
    autokeys files = {0};
    if (real < 0 || !read_folder(copy, real, &files, NULL))
        return false;
    errno = ESTALE;
    if (!git_keys_have(&files, &(GitKey){change->key.name, .values = change->outside}))
        return false;
    if (change->key.values.count == 0)
        return remove_hook(real, change->key.name);
    errno = EFBIG;
    return change->content.data != NULL &&
           write_hook(real, change->key.name, &(Hook){change->content, {.st_mode = change->mode}});
}

static bool discard_hook(const GitCopy *copy, const GitChange *change)
{
    autoclose int inside = open_inside(copy);
    autoclose int real = open_real(copy);
    return change->outside.count == 0 ? remove_hook(inside, change->key.name)
                                      : copy_inwards(copy, real, inside, change->key.name);
}

const GitCopyKind git_hooks_copy = {sync_hooks, list_hooks, adopt_hook, discard_hook};
