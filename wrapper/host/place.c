#include "wrapper/host/place.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"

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

Place place_locate(const char *path)
{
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
