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
    return xasprintf("%s/%s", strcmp(folder, "/") == 0 ? "" : folder, path);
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
    autolist names = list_split(path, "/");
    autobuffer clean = {0};
    EACH(name, &names) {
        if (strcmp(*name, "..") == 0) {
            while (clean.length > 0 && clean.data[--clean.length] != '/')
                continue;
        } else if (strcmp(*name, ".") != 0) {
            buffer_printf(&clean, "/%s", *name);
        }
    }
    return clean.length > 0 ? xstrndup(clean.data, clean.length) : xstrdup("/");
}

char *path_abbreviate(const char *path, const char *home)
{
    return home != NULL && path_within(path, home) ? xasprintf("~%s", path + strlen(home))
                                                   : xstrdup(path);
}
