#include "base/file.h"

#include <dirent.h>

#include "base/buffer.h"
#include "base/path.h"

static bool is_dot(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

char *file_read_descriptor(int fd, size_t limit, size_t *length)
{
    autobuffer content = {0};
    char chunk[16384];
    ssize_t got;
    while ((got = read(fd, chunk, sizeof chunk)) != 0) {
        if (got < 0 && errno == EINTR)
            continue;
        if (got < 0)
            return NULL;
        buffer_append(&content, chunk, (size_t)got);
        if (content.length > limit) {
            errno = EFBIG;
            return NULL;
        }
    }
    if (length != NULL)
        *length = content.length;
    return buffer_finish(&content);
}

static bool is_regular(const struct stat *status)
{
    errno = S_ISDIR(status->st_mode) ? EISDIR : ENXIO;
    return S_ISREG(status->st_mode);
}

int file_open_regular(const char *path, size_t limit)
{
    /* The type is checked twice: opening a device can have effects, and the path can change. */
    struct stat status;
    if (stat(path, &status) != 0 || !is_regular(&status))
        return -1;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    const bool is_usable = fd >= 0 && fstat(fd, &status) == 0 && is_regular(&status);
    if (is_usable && (uintmax_t)status.st_size <= limit)
        return fd;
    errno = is_usable ? EFBIG : errno;
    close_descriptor(&fd);
    return -1;
}

char *file_read(const char *path, size_t limit, size_t *length)
{
    autoclose int fd = file_open_regular(path, limit);
    return fd >= 0 ? file_read_descriptor(fd, limit, length) : NULL;
}

bool file_write_all(int fd, const void *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t wrote = write(fd, (const char *)bytes + done, length - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        if (wrote > 0)
            done += (size_t)wrote;
    }
    return true;
}

static bool save(const char *path, const char *text, bool replace, mode_t mode)
{
    autofree char *real = replace ? realpath(path, NULL) : NULL;
    const char *target = real ? real : path;
    autofree char *folder = path_parent(target);
    autofree char *temporary = path_join(folder, ".scopeshelf-saving.XXXXXX");
    autoclose int fd = folder_create(folder) ? mkstemp(temporary) : -1;
    if (fd < 0)
        return false;
    const bool saved = file_write_all(fd, text, strlen(text)) &&
                       (mode == 0600 || fchmod(fd, mode) == 0) && fsync(fd) == 0 &&
                       (replace ? rename(temporary, target) : link(temporary, target)) == 0;
    const int cause = errno;
    unlink(temporary);
    errno = cause;
    return saved;
}

bool file_save(const char *path, const char *text, bool replace)
{
    return save(path, text, replace, 0600);
}

bool file_save_program(const char *path, const char *text)
{
    return save(path, text, true, 0755);
}

bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

struct timespec file_change_time(const struct stat *status)
{
#ifdef __APPLE__
    return status->st_ctimespec;
#else
    return status->st_ctim;
#endif
}

struct timespec file_write_time(const struct stat *status)
{
#ifdef __APPLE__
    return status->st_mtimespec;
#else
    return status->st_mtim;
#endif
}

char *file_stamp(const struct stat *status)
{
    const struct timespec changed = file_change_time(status);
    return xasprintf("%ju %jd %jd.%ld", (uintmax_t)status->st_ino, (intmax_t)status->st_size,
                     (intmax_t)changed.tv_sec, changed.tv_nsec);
}

bool file_changed_after(const struct stat *a, const struct stat *b)
{
    const struct timespec one = file_change_time(a);
    const struct timespec other = file_change_time(b);
    return one.tv_sec != other.tv_sec ? one.tv_sec > other.tv_sec : one.tv_nsec > other.tv_nsec;
}

char *file_birth(const char *path)
{
#ifdef __APPLE__
    struct stat status;
    if (lstat(path, &status) == 0)
        return xasprintf("%llu:%ld.%ld", status.st_ino, status.st_birthtimespec.tv_sec,
                         status.st_birthtimespec.tv_nsec);
#else
    struct statx status;
    if (statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_INO | STATX_BTIME, &status) == 0 &&
        status.stx_mask & STATX_BTIME)
        return xasprintf("%llu:%lld.%u", status.stx_ino, status.stx_btime.tv_sec,
                         status.stx_btime.tv_nsec);
#endif
    return xstrdup("");
}

char *file_real_path(const char *path)
{
    static const char data_volume[] = "/System/Volumes/Data";
    char *real = realpath(path, NULL);
    if (real == NULL || !path_below(real, data_volume))
        return real;
    const char *usual = real + strlen(data_volume);
    struct stat first;
    struct stat second;
    if (lstat(real, &first) == 0 && lstat(usual, &second) == 0 && file_is_same(&first, &second))
        memmove(real, usual, strlen(usual) + 1);
    return real;
}

int folder_open(int parent, const char *name)
{
    return openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

bool file_remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno == ENOENT ||
        unlinkat(parent, name, AT_REMOVEDIR) == 0)
        return true;
    int fd = folder_open(parent, name);
    if (fd < 0 && errno == EACCES && fchmodat(parent, name, 0700, AT_SYMLINK_NOFOLLOW) == 0)
        fd = folder_open(parent, name);
    /* Go makes the folders of its module cache read-only. */
    DIR *folder = fd >= 0 && fchmod(fd, 0700) == 0 ? fdopendir(fd) : NULL;
    bool emptied = folder != NULL;
    for (const struct dirent *entry; emptied && (entry = readdir(folder)) != NULL;)
        emptied = is_dot(entry->d_name) || file_remove_at(fd, entry->d_name);
    if (folder != NULL)
        closedir(folder);
    else if (fd >= 0)
        close(fd);
    return emptied && unlinkat(parent, name, AT_REMOVEDIR) == 0;
}

bool file_remove_tree(const char *path)
{
    return file_remove_at(AT_FDCWD, path);
}

bool folder_create(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return false;
    autofree char *parent = path_parent(path);
    return folder_create(parent) && (mkdir(path, 0700) == 0 || errno == EEXIST);
}

static List list_and_close(DIR *folder, unsigned char type, size_t limit)
{
    List names = {0};
    if (folder == NULL)
        return names;
    for (const struct dirent *entry; names.count < limit && (entry = readdir(folder)) != NULL;) {
        const bool wanted =
            type == DT_UNKNOWN || entry->d_type == DT_UNKNOWN || entry->d_type == type;
        if (wanted && !is_dot(entry->d_name))
            list_add(&names, entry->d_name);
    }
    closedir(folder);
    list_sort(&names);
    return names;
}

List folder_list(const char *path, unsigned char type)
{
    return list_and_close(opendir(path), type, SIZE_MAX);
}

List folder_list_open(int folder, size_t limit)
{
    const int own = folder_open(folder, ".");
    return list_and_close(own >= 0 ? fdopendir(own) : NULL, DT_UNKNOWN, limit);
}
