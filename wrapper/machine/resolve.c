#include "wrapper/machine/resolve.h"

#ifdef __linux__
#include <linux/openat2.h>
#include <sys/syscall.h>
#endif

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_LINKS = 40
};

static void replace(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

FileId file_id_of(const struct stat *status)
{
    const FileKind other = S_ISREG(status->st_mode) ? KIND_FILE : KIND_SPECIAL;
    return (FileId){S_ISDIR(status->st_mode) ? KIND_FOLDER : other, (uint64_t)status->st_dev,
                    .inode = status->st_ino};
}

/* resolved->real is the last folder that was reached, and `rest` the part that was not. */
static void give_up(ResolvedPath *resolved, const char *rest, int error)
{
    /* A sandbox can take the permissions off a folder of the user's, and restore them later. */
    struct stat folder;
    const bool ours =
        error == EACCES && stat(resolved->real, &folder) == 0 && folder.st_uid == geteuid();
    resolved->file_id = (FileId){.kind = ours ? KIND_UNKNOWN : KIND_MISSING};
    resolved->error = error;
    autofree char *joined = path_join(resolved->real, rest);
    replace(&resolved->real, path_clean(joined));
}

/* On macOS a path has many spellings, in case and accents too. Rules need the stored one. */
static void respell(char **path)
{
#ifdef __APPLE__
    char *stored = file_real_path(*path);
    if (stored != NULL)
        replace(path, stored);
#else
    (void)path;
#endif
}

/* Takes the first name off `rest`, or puts a link's target in its place. Gives an errno value. */
static int step(ResolvedPath *resolved, char **rest, int *links_left)
{
    const size_t length = strcspn(*rest, "/");
    const char *after = *rest + length + strspn(*rest + length, "/");
    autofree char *joined = xasprintf("%s/%.*s", resolved->real, (int)length, *rest);
    struct stat status;
    if (lstat(joined, &status) != 0)
        return errno;

    autofree char *path = path_clean(joined);
    if (!S_ISLNK(status.st_mode)) {
        resolved->file_id = file_id_of(&status);
        respell(&path);
        replace(&resolved->real, steal(&path));
        replace(rest, xstrdup(after));
        return 0;
    }

    char target[PATH_MAX] = "";
    if (--*links_left < 0)
        return ELOOP;
    if (readlink(path, target, sizeof target - 1) < 0)
        return errno;
    links_add(&resolved->links, &(Link){.path = path, .target = target});
    if (*target == '/')
        replace(&resolved->real, xstrdup("/"));
    replace(rest, *after ? xasprintf("%s/%s", target, after) : xstrdup(target));
    return 0;
}

/* Most paths are clean and cross no link, which the kernel can confirm in one call. */
static bool resolve_plain(const char *path, ResolvedPath *resolved)
{
    if (strstr(path, "/./") || strstr(path, "/..") || strstr(path, "//") || text_ends(path, "/.") ||
        text_ends(path, "/"))
        return false;
#ifdef __linux__
    const struct open_how how = {.flags = O_PATH | O_CLOEXEC, .resolve = RESOLVE_NO_SYMLINKS};
    autoclose int fd = (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how);
    struct stat status;
    if (fd < 0 ? errno != ENOENT : fstat(fd, &status) != 0)
        return false;
    *resolved =
        (ResolvedPath){xstrdup(path), xstrdup(path), fd < 0 ? (FileId){0} : file_id_of(&status),
                       .error = fd < 0 ? ENOENT : 0};
    return true;
#else
    (void)resolved;
    return false;
#endif
}

ResolvedPath resolve_path(const char *path)
{
    ResolvedPath plain;
    if (resolve_plain(path, &plain))
        return plain;
    ResolvedPath resolved = {.given = xstrdup(path), .real = xstrdup("/")};
    autofree char *rest = xstrdup(path);
    int links_left = MAX_LINKS;
    int error = 0;
    while (error == 0 && *rest != '\0')
        error = step(&resolved, &rest, &links_left);
    if (error != 0)
        give_up(&resolved, rest + strspn(rest, "/"), error);
    return resolved;
}
