#include "base/path.h"

#include "base/buffer.h"
#include "base/list.h"

bool path_within(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 &&
           (length == 1 || path[length] == '/' || path[length] == '\0');
}

bool path_below(const char *path, const char *folder)
{
    return path_within(path, folder) && strcmp(path, folder) != 0;
}

const char *path_rest(const char *path, const char *folder)
{
    path += strlen(folder);
    return *path == '/' ? path + 1 : path;
}

char *path_join(const char *folder, const char *path)
{
    if (*path == '/')
        return xstrdup(path);
    if (*path == '\0')
        return xstrdup(folder);
    char *joined = xmalloc(strlen(folder) + strlen(path) + 2);
    stpcpy(stpcpy(stpcpy(joined, strcmp(folder, "/") == 0 ? "" : folder), "/"), path);
    return joined;
}

char *path_parent(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && slash != path ? xstrndup(path, (size_t)(slash - path)) : xstrdup("/");
}

void path_ascend(char *path)
{
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
}

const char *path_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

char *path_clean(const char *path)
{
    char *clean = xmalloc(strlen(path) + 2);
    size_t end = 0;
    for (size_t length; *(path += strspn(path, "/")) != '\0'; path += length) {
        length = strcspn(path, "/");
        if (length == 2 && path[0] == '.' && path[1] == '.') {
            while (end > 0 && clean[--end] != '/')
                continue;
        } else if (length != 1 || *path != '.') {
            clean[end++] = '/';
            memcpy(clean + end, path, length);
            end += length;
        }
    }
    clean[0] = '/';
    clean[MAX(end, 1)] = '\0';
    return clean;
}

char *path_abbreviate(const char *path, const char *home)
{
    return home != NULL && path_within(path, home) ? xasprintf("~%s", path + strlen(home))
                                                   : xstrdup(path);
}
