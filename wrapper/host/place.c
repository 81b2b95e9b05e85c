#include "wrapper/host/place.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __linux__
#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#endif

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MOST_LINKS = 40
};

static void replace(char **text, char *replacement)
{
    free(*text);
    *text = replacement;
}

static Identity identify(const struct stat *status)
{
    const Kind other = S_ISREG(status->st_mode) ? KIND_FILE : KIND_SPECIAL;
    return (Identity){S_ISDIR(status->st_mode) ? KIND_FOLDER : other, (uint64_t)status->st_dev,
                      status->st_ino};
}

/* place->real is the last folder reached, and `rest` what could not be. */
static void give_up(Place *place, const char *rest, int error)
{
    /* A sandbox can close a folder of the user's, and open it again later. */
    struct stat folder;
    const bool ours =
        error == EACCES && stat(place->real, &folder) == 0 && folder.st_uid == geteuid();
    place->identity = (Identity){.kind = ours ? KIND_UNKNOWN : KIND_MISSING};
    place->error = error;
    autofree char *joined = path_join(place->real, rest);
    replace(&place->real, path_clean(joined));
}

/*
 * On macOS a path has many spellings, in case and accents too, and rules know only the
 * stored one.
 */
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
static int step(Place *place, char **rest, int *links_left)
{
    const size_t length = strcspn(*rest, "/");
    const char *after = *rest + length + strspn(*rest + length, "/");
    autofree char *joined = xasprintf("%s/%.*s", place->real, (int)length, *rest);
    struct stat status;
    if (lstat(joined, &status) != 0)
        return errno;

    autofree char *path = path_clean(joined);
    if (!S_ISLNK(status.st_mode)) {
        place->identity = identify(&status);
        respell(&path);
        replace(&place->real, steal(&path));
        replace(rest, xstrdup(after));
        return 0;
    }

    char target[PATH_MAX] = "";
    if (--*links_left < 0)
        return ELOOP;
    if (readlink(path, target, sizeof target - 1) < 0)
        return errno;
    links_add(&place->links, &(Link){.path = path, .target = target});
    if (*target == '/')
        replace(&place->real, xstrdup("/"));
    replace(rest, *after ? xasprintf("%s/%s", target, after) : xstrdup(target));
    return 0;
}

/* Most paths are clean and cross no link, which the kernel can confirm in one call. */
static bool locate_plain(const char *path, Place *place)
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
    *place = (Place){xstrdup(path), xstrdup(path), fd < 0 ? (Identity){0} : identify(&status),
                     .error = fd < 0 ? ENOENT : 0};
    return true;
#else
    (void)place;
    return false;
#endif
}

Place place_locate(const char *path)
{
    Place plain;
    if (locate_plain(path, &plain))
        return plain;
    Place place = {.given = xstrdup(path), .real = xstrdup("/")};
    autofree char *rest = xstrdup(path);
    int links_left = MOST_LINKS;
    int error = 0;
    while (error == 0 && *rest != '\0')
        error = step(&place, &rest, &links_left);
    if (error != 0)
        give_up(&place, rest + strspn(rest, "/"), error);
    return place;
}
