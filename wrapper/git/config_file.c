#include "wrapper/git/config_file.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"

/*
 * When git outside replaces the real file, that shows inside until the guard has covered it again.
 * A git inside may then read it, and write its change over the copy. Such a copy lacks this line.
 */
#define MARK "# This is the sandbox's copy. See: scopeshelf why .git/config\n"
#define LAST_MARKED "%s.last"

enum {
    MAX_GROWN_BYTES = GIT_MAX_CONFIG_BYTES / 4 * 3, /* a sandbox must not make a start fail */
    STALE_LOCK_SECONDS = 10,
    FOREVER = INT_MAX
};

bool config_file_is_per_worktree(const GitCopy *copy)
{
    return text_equal(path_name(copy->path), GIT_WORKTREE_CONFIG);
}

char *config_file_read_real(const GitCopy *copy)
{
    char *text = beneath_read(copy->folder, path_name(copy->path), GIT_MAX_CONFIG_BYTES, NULL);
    return text == NULL && errno == ENOENT && config_file_is_per_worktree(copy) ? xstrdup("")
                                                                                : text;
}

char *config_file_read_inside(const GitCopy *copy)
{
    return beneath_read(copy->store->config, copy->name, GIT_MAX_CONFIG_BYTES, NULL);
}

char *config_file_read_remembered(const GitCopy *copy)
{
    autofree char *name = xasprintf(LAST_MARKED, copy->name);
    return beneath_read(copy->store->bases, name, GIT_MAX_CONFIG_BYTES, NULL);
}

bool config_file_is_marked(const char *inside)
{
    return inside != NULL && text_starts(inside, MARK);
}

bool config_file_is_copy_of(const char *inside, const char *real)
{
    return config_file_is_marked(inside) &&
           text_equal(inside + strlen(MARK), text_without_bom(real));
}

/* Writes `result`: the remembered version, with the further keys of one without the mark. */
static bool join_to_last(int bases, const char *name, const char *text, const char *result)
{
    autofree char *last = beneath_read(bases, name, GIT_MAX_CONFIG_BYTES, NULL);
    autokeys last_keys = {0};
    autokeys keys = {0};
    if (last == NULL || !git_keys_read(last, &last_keys) || !git_keys_read(text, &keys))
        return false;
    autokeys joined = git_keys_join(&keys, &last_keys);
    autokeys added = git_keys_changes(&last_keys, &joined);
    autofree char *both = added.count > 0 ? git_edit_text(last, &added) : NULL;
    autoclose int fd = both ? beneath_create(bases, result, both, strlen(both), 0600) : -1;
    return fd >= 0;
}

void config_file_remember(int copies, int bases, const char *name)
{
    autofree char *last = xasprintf(LAST_MARKED, name);
    autofree char *link = xasprintf("%s.%jd", last, (intmax_t)clock_microseconds());
    struct stat now;
    struct stat known;
    if (fstatat(copies, name, &now, AT_SYMLINK_NOFOLLOW) != 0 ||
        (fstatat(bases, last, &known, AT_SYMLINK_NOFOLLOW) == 0 && file_is_same(&now, &known)) ||
        linkat(copies, name, bases, link, 0) != 0)
        return;
    autofree char *text = beneath_read(bases, link, GIT_MAX_CONFIG_BYTES, NULL);
    if (text != NULL && (text_starts(text, MARK) || join_to_last(bases, last, text, link)))
        renameat(bases, link, bases, last);
    unlinkat(bases, link, 0);
}

static bool try_again(void)
{
    errno = EAGAIN;
    return false;
}

bool config_file_replace_inside(const GitCopy *copy, const char *text, size_t length)
{
    const GitStore *store = copy->store;
    const char *start = text_without_bom(text);
    autobuffer marked = {0};
    buffer_add(&marked, text_starts(start, MARK) ? "" : MARK);
    buffer_append(&marked, start, length - (size_t)(start - text));
    autoclose int fd = beneath_create(store->bases, ".copy", marked.data, marked.length, 0600);
    if (fd < 0 || renameat(store->bases, ".copy", store->config, copy->name) != 0)
        return false;
    config_file_remember(store->config, store->bases, copy->name);
    return true;
}

bool config_file_write_inside(const GitCopy *copy, const char *expected, const char *text)
{
    if (!beneath_lock(copy->store->config, copy->name))
        return errno == EEXIST && try_again();
    autofree char *now = config_file_read_inside(copy);
    const bool written = text_equal(now, expected)
                             ? config_file_replace_inside(copy, text, strlen(text))
                             : try_again();
    beneath_unlock(copy->store->config, copy->name);
    return written;
}

static bool carry_out(int fd, const GitEdit *edit)
{
    EACH(write, &edit->writes) {
        const off_t end = lseek(fd, 0, SEEK_END);
        if (lseek(fd, (off_t)write->offset, SEEK_SET) >= 0 &&
            file_write_all(fd, write->bytes, strlen(write->bytes)))
            continue;
        /* A full disk may have taken half a line. */
        const int cause = errno;
        errno = ftruncate(fd, end) == 0 ? cause : errno;
        return false;
    }
    return true;
}

/* Opens the real file, and keeps other scopeshelfs from it and from git's lock on it. */
static int open_real(const GitCopy *copy, int flags)
{
    int fd = openat(copy->folder, path_name(copy->path),
                    flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (fd >= 0 && !beneath_exclude_others(fd))
        close_descriptor(&fd);
    return fd;
}

static bool is_unchanged(const GitCopy *copy, int fd, const char *expected)
{
    struct stat opened;
    struct stat named;
    autofree char *now = config_file_read_real(copy);
    return fstat(fd, &opened) == 0 && S_ISREG(opened.st_mode) &&
           fstatat(copy->folder, path_name(copy->path), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           file_is_same(&opened, &named) && text_equal(now, expected);
}

bool config_file_write_real(const GitCopy *copy, const char *expected, const GitEdit *edit)
{
    if (edit->text.length > MAX(MAX_GROWN_BYTES, strlen(expected))) {
        errno = EFBIG;
        return false;
    }
    autoclose int fd =
        open_real(copy, O_WRONLY | (config_file_is_per_worktree(copy) ? O_CREAT : 0));
    if (fd < 0 || !beneath_lock(copy->folder, path_name(copy->path)))
        return errno == EEXIST && try_again();
    const bool written = is_unchanged(copy, fd, expected) ? carry_out(fd, edit) : try_again();
    beneath_unlock(copy->folder, path_name(copy->path));
    return written;
}

void config_file_break_stale_locks(const GitCopy *copy)
{
    beneath_break_lock(copy->store->config, copy->name, STALE_LOCK_SECONDS);
    autofree char *lock = xasprintf("%s.lock", path_name(copy->path));
    struct stat status;
    if (fstatat(copy->folder, lock, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(status.st_mode))
        return;
    autoclose int fd = open_real(copy, O_RDONLY);
    if (fd >= 0)
        beneath_break_lock(copy->folder, path_name(copy->path), FOREVER);
}

static void replace_real(const GitCopy *copy, int old, const char *text)
{
    /* On macOS a program can outlive its sandbox, and would be able to write a new file here. */
    const int folder = system_selected() == SYSTEM_MACOS ? copy->store->bases : copy->folder;
    const char *name = "config.scopeshelf";
    struct stat status;
    if (fstat(old, &status) != 0 || status.st_nlink != 1)
        return;
    autoclose int fd = beneath_create(folder, name, text, strlen(text), 0600);
    if (fd < 0 || fchown(fd, status.st_uid, status.st_gid) != 0 ||
        fchmod(fd, status.st_mode & 0777) != 0 ||
        renameat(folder, name, copy->folder, path_name(copy->path)) != 0)
        unlinkat(folder, name, 0);
}

void config_file_tidy_real(const GitCopy *copy)
{
    autofree char *text = config_file_read_real(copy);
    const bool is_needless = text != NULL && *text == '\0' && config_file_is_per_worktree(copy);
    autofree char *tidy = text && strstr(text, ";  ") ? git_edit_tidy(text) : NULL;
    if (!is_needless && (tidy == NULL || text_equal(tidy, text)))
        return;
    autoclose int fd = open_real(copy, O_RDONLY);
    if (fd < 0 || !beneath_lock(copy->folder, path_name(copy->path)))
        return;
    if (is_unchanged(copy, fd, text)) {
        if (is_needless)
            unlinkat(copy->folder, path_name(copy->path), 0);
        else
            replace_real(copy, fd, tidy);
    }
    beneath_unlock(copy->folder, path_name(copy->path));
}
