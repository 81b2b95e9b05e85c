#include "wrapper/watch/grants.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#ifdef __APPLE__
#define ONLY_TO_FOLLOW O_EVTONLY
#else
#define ONLY_TO_FOLLOW O_PATH
#endif

void followed_add(FollowedGrants *grants, const char *path)
{
    int fd = open(path, ONLY_TO_FOLLOW | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    /* Hundreds of grants must leave descriptors for all else. The rest are followed by name. */
    if (fd > sysconf(_SC_OPEN_MAX) / 2)
        close_descriptor(&fd);
    PUSH(grants, (FollowedGrant){xstrdup(path), xstrdup(path), .fd = fd});
}

static bool is_at(int fd, const char *path)
{
    struct stat opened;
    struct stat named;
    return fstat(fd, &opened) == 0 && lstat(path, &named) == 0 && file_is_same(&opened, &named);
}

/* NULL if the folder has been deleted. */
static char *present_path(int fd)
{
    char path[PATH_MAX] = "";
#ifdef __APPLE__
    const bool found = fcntl(fd, F_GETPATH, path) == 0;
#else
    autofree char *link = xasprintf("/proc/self/fd/%d", fd);
    const bool found = readlink(link, path, sizeof path - 1) > 0;
#endif
    return found && is_at(fd, path) ? xstrdup(path) : NULL;
}

static bool is_missing(const char *path)
{
    return access(path, F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

static void scan_one(FollowedGrant *grant, const Scope *scope, List *notices)
{
    autofree char *shown = path_abbreviate(grant->path, scope->home);
    if (grant->fd < 0) {
        const bool was_lost = grant->is_lost;
        if ((grant->is_lost = is_missing(grant->path)) && !was_lost && !scope->restricts_missing)
            list_take(
                notices,
                xasprintf(
                    _("%s was deleted outside, so what the sandbox writes to it is lost until it exists again"),
                    shown));
        return;
    }
    if (is_at(grant->fd, grant->location))
        return;
    autofree char *location = present_path(grant->fd);
    autofree char *now = location ? path_abbreviate(location, scope->home) : NULL;
    /* Rules that match names follow a folder that is made again. */
    if (location != NULL)
        list_take(notices,
                  xasprintf(_("%s was moved to %s outside; start again to use the new name"), shown,
                            now));
    else if (!scope->restricts_missing || is_missing(grant->path))
        list_take(
            notices,
            xasprintf(
                _("%s was deleted outside, so the sandbox can save nothing there; start again"),
                shown));
    if (location != NULL && !scope->restricts_missing) {
        free(grant->location);
        grant->location = steal(&location);
    } else {
        close_descriptor(&grant->fd);
        grant->is_lost = true;
    }
}

void followed_scan(FollowedGrants *grants, const Scope *scope, List *notices)
{
    EACH(grant, grants) {
        const Verdict verdict = scope_decide(scope, grant->path);
        autofree char *parent = path_parent(grant->path);
        /* The sandbox itself can move or delete what lies in a writable folder. */
        if (verdict.rule != NULL && verdict.rule->purpose != PURPOSE_REVOKED &&
            !zone_is_writable(scope_decide(scope, parent).zone))
            scan_one(grant, scope, notices);
        grants->has_moved |= !text_equal(grant->path, grant->location);
    }
}

char *followed_locate(const FollowedGrants *grants, const char *path)
{
    if (!grants->has_moved)
        return xstrdup(path);
    const FollowedGrant *nearest = NULL;
    EACH(grant, grants)
        if (path_within(path, grant->path) && !text_equal(grant->path, grant->location) &&
            (nearest == NULL || path_within(grant->path, nearest->path)))
            nearest = grant;
    return nearest ? xasprintf("%s%s", nearest->location, path + strlen(nearest->path))
                   : xstrdup(path);
}

void followed_free(FollowedGrants *grants)
{
    EACH(grant, grants) {
        free(grant->path);
        free(grant->location);
        close_descriptor(&grant->fd);
    }
    free(grants->items);
}
