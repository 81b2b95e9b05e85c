#include "wrapper/store/journal.h"

#include "base/file.h"

List journal_split(const char *bytes, size_t length)
{
    List lines = {0};
    for (size_t start = 0, end = 0; end <= length; end++) {
        if (end < length && bytes[end] != '\n' && bytes[end] != '\0')
            continue;
        if (end > start)
            list_take(&lines, xstrndup(bytes + start, end - start));
        start = end + 1;
    }
    return lines;
}

bool journal_append(int fd, const char *lines)
{
    struct stat status;
    char last = '\n';
    if (fstat(fd, &status) != 0 ||
        (status.st_size > 0 && pread(fd, &last, 1, status.st_size - 1) < 0))
        return false;
    autofree char *text = xasprintf("%s%s", last == '\n' ? "" : "\n", lines);
    if (file_write_all(fd, text, strlen(text)))
        return true;
    /* On a full disk, the half line is cut off again, for other readers of the file. */
    const int cause = errno;
    errno = ftruncate(fd, status.st_size) == 0 ? cause : errno;
    return false;
}
