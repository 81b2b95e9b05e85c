#include "wrapper/git/beneath.h"

#include <sys/file.h>
#include <time.h>
#ifdef __linux__
#include <linux/openat2.h>
#include <sys/syscall.h>
#endif

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#if defined(O_PATH)
#define ONLY_TO_PASS O_PATH
#elif defined(O_SEARCH)
#define ONLY_TO_PASS O_SEARCH
#else
#define ONLY_TO_PASS O_RDONLY
#endif

#define LOCK_MARK "scopeshelf"

enum {
    FOLDER_FLAGS = O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC,
    FLOCK_MILLISECONDS = 3000
};

static int open_folder(int top, const char *path, bool create, int access)
{
#ifdef __linux__
    const struct open_how how = {.flags = FOLDER_FLAGS | (unsigned)access,
                                 .resolve = RESOLVE_NO_SYMLINKS};
    if (!create && *path != '\0')
        return (int)syscall(SYS_openat2, top, path, &how, sizeof how);
#endif
    autolist names = list_split(path, "/");
    int folder = openat(top, *path == '/' ? "/" : ".",
                        FOLDER_FLAGS | (names.count > 0 ? ONLY_TO_PASS : access));
    for (size_t i = 0; i < names.count && folder >= 0; i++) {
        autoclose int parent = folder;
        if (create)
            mkdirat(parent, names.items[i], 0777);
        folder = openat(parent, names.items[i],
                        FOLDER_FLAGS | (i + 1 < names.count ? ONLY_TO_PASS : access));
    }
    return folder;
}

int beneath_open_folder(int top, const char *path, bool create)
{
    return open_folder(top, path, create, O_RDONLY);
}

int beneath_open_parent(const char *path)
{
    autofree char *parent = path_parent(path);
    return open_folder(AT_FDCWD, parent, false, ONLY_TO_PASS);
}

char *beneath_read(int folder, const char *name, size_t limit, size_t *length)
{
    autoclose int fd =
        openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) != 0)
        return NULL;
    errno = S_ISREG(status.st_mode) ? EFBIG : ENXIO;
    if (!S_ISREG(status.st_mode) || (uintmax_t)status.st_size > limit)
        return NULL;
    size_t got = 0;
    autofree char *text = file_read_descriptor(fd, limit, &got);
    if (length != NULL) {
        *length = got;
    } else if (text != NULL && strlen(text) != got) {
        errno = EILSEQ;
        return NULL;
    }
    return steal(&text);
}

int beneath_create(int folder, const char *name, const char *bytes, size_t length, mode_t mode)
{
    unlinkat(folder, name, 0);
    int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (fd >= 0 && !file_write_all(fd, bytes, length)) {
        const int cause = errno;
        unlinkat(folder, name, 0);
        close_descriptor(&fd);
        errno = cause;
    }
    return fd;
}

static bool is_our_lock(int folder, const char *lock)
{
    char mark[sizeof LOCK_MARK];
    return readlinkat(folder, lock, mark, sizeof mark) == sizeof mark - 1 &&
           memcmp(mark, LOCK_MARK, sizeof mark - 1) == 0;
}

bool beneath_lock(int folder, const char *name)
{
    autofree char *lock = xasprintf("%s.lock", name);
    if (is_our_lock(folder, lock) || symlinkat(LOCK_MARK, folder, lock) == 0)
        return true;
    /* Some file systems have no links. */
    autoclose int fd = openat(folder, lock, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0;
}

void beneath_unlock(int folder, const char *name)
{
    const int cause = errno;
    autofree char *lock = xasprintf("%s.lock", name);
    unlinkat(folder, lock, 0);
    errno = cause;
}

bool beneath_was_our_lock(const char *path)
{
    errno = 0;
    return text_ends(path, ".lock") &&
           (is_our_lock(AT_FDCWD, path) || errno == ENOENT || errno == EINVAL);
}

void beneath_break_lock(int folder, const char *name, time_t seconds)
{
    autofree char *lock = xasprintf("%s.lock", name);
    struct stat status;
    if (fstatat(folder, lock, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (time(NULL) - status.st_ctime > seconds || is_our_lock(folder, lock)))
        unlinkat(folder, lock, 0);
}

bool beneath_exclude_others(int fd)
{
    for (int waited = 0; flock(fd, LOCK_EX | LOCK_NB) != 0; waited++) {
        /* Where the file system has no such locks, git's own still holds. */
        if (errno != EWOULDBLOCK)
            return true;
        if (waited == FLOCK_MILLISECONDS)
            return false;
        poll(NULL, 0, 1);
    }
    return true;
}

bool beneath_replace(const char *path, const char *text)
{
    autoclose int folder = beneath_open_parent(path);
    autofree char *name = xasprintf("%s.%jd", path_name(path), (intmax_t)clock_microseconds());
    autoclose int fd = beneath_create(folder, name, text, strlen(text), 0644);
    const bool replaced = fd >= 0 && renameat(folder, name, folder, path_name(path)) == 0;
    if (!replaced)
        unlinkat(folder, name, 0);
    return replaced;
}
