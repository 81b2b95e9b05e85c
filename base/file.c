#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/path.h"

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

char *file_read(const char *path, size_t limit, size_t *length)
{
    /* Looked at twice: opening a device can have effects, and the path can change in between. */
    struct stat status;
    if (stat(path, &status) != 0 || !is_regular(&status))
        return NULL;
    autoclose int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0 || fstat(fd, &status) != 0 || !is_regular(&status))
        return NULL;
    return file_read_descriptor(fd, limit, length);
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

bool folder_create(const char *path)
{
    if (mkdir(path, 0700) == 0 || errno == EEXIST)
        return true;
    if (errno != ENOENT)
        return false;
    autofree char *parent = path_parent(path);
    return folder_create(parent) && (mkdir(path, 0700) == 0 || errno == EEXIST);
}

List folder_list(const char *path, unsigned char type)
{
    List names = {0};
    DIR *folder = opendir(path);
    if (folder == NULL)
        return names;
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const bool wanted =
            type == DT_UNKNOWN || entry->d_type == DT_UNKNOWN || entry->d_type == type;
        if (wanted && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            list_add(&names, entry->d_name);
    }
    closedir(folder);
    list_sort(&names);
    return names;
}
