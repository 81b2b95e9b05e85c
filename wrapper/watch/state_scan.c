#include "wrapper/watch/state_scan.h"

#include <dirent.h>

#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/scope/state.h"

enum {
    MAX_DEPTH = 64,
    MAX_REPORTED = 20,
    REST_FACTOR = 100 /* going into the data takes at most this part of the time */
};

typedef struct {
    StateScan *scan;
    const Scope *scope;
    const Watch *watch;
    bool enters_data;
    List *paths; /* NULL at the start, when links are only noted */
} Walk;

static void walk_folder(const Walk *walk, int parent, const char *path, bool in_data, int depth);

static void report(const Walk *walk, const char *path)
{
    List *reported = &walk->scan->reported;
    if (walk->paths == NULL || list_has(reported, path))
        return;
    const char *named = reported->count < MAX_REPORTED ? path : walk->watch->path;
    if (list_add_new(reported, named))
        list_add(walk->paths, named);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* An absolute target may lead through the links by which the state folder was granted. */
static bool stays_in_its_folder(const Scope *scope, const char *link, const char *target)
{
    if (strstr(target, "..") != NULL)
        return false;
    if (*target != '/')
        return true;
    autofree char *own = path_parent(link);
    if (path_below(target, own))
        return true;
    autofree char *parent = path_parent(target);
    autoresolved resolved = resolve_path(parent);
    EACH(passed, &resolved.links)
        if (!links_have(&scope->links, passed))
            return false;
    return path_within(resolved.real, own);
}

/* A link among the data that stays in its folder is harmless, such as one to the latest log. */
static void judge_link(const Walk *walk, int folder, const char *path, bool in_data)
{
    char target[PATH_MAX] = "";
    const bool is_link = readlinkat(folder, path_name(path), target, sizeof target - 1) > 0;
    if (is_link ? in_data && stays_in_its_folder(walk->scope, path, target) : errno == ENOENT)
        return;
    List *known = &walk->scan->known_links;
    autofree char *link = xasprintf("%s\n%s", path, target);
    if (walk->paths == NULL)
        list_add(known, link);
    else if (known->count == 0 ||
             bsearch(&link, known->items, known->count, sizeof link, compare_texts) == NULL)
        report(walk, path);
}

static bool holds_writable(const Scope *scope, const char *path)
{
    if (zone_is_writable(scope_decide(scope, path).zone))
        return true;
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_TRANSCRIPTS && path_below(rule->path, path))
            return true;
    return false;
}

static unsigned char type_of(int folder, const struct dirent *entry)
{
    struct stat status;
    if (entry->d_type != DT_UNKNOWN ||
        fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return entry->d_type;
    return (unsigned char)IFTODT(status.st_mode);
}

/* Sockets and FIFOs count as links. */
static void judge(const Walk *walk, int folder, const char *path, unsigned char type, bool in_data,
                  int depth)
{
    if (!holds_writable(walk->scope, path))
        return;
    const StateName kind =
        in_data ? STATE_DATA
                : state_classify(&walk->watch->harmless, path_rest(path, walk->watch->path));
    if (type != DT_DIR && type != DT_REG)
        judge_link(walk, folder, path, in_data);
    else if (kind == STATE_UNKNOWN || depth == MAX_DEPTH)
        report(walk, path);
    else if (type == DT_DIR && kind == STATE_ABOVE_DATA)
        walk_folder(walk, folder, path, false, depth + 1);
    else if (type == DT_DIR && walk->enters_data)
        walk_folder(walk, folder, path, true, depth + 1);
}

/* What cannot be listed is reported, unless it is another user's and closed to the agent too. */
static bool could_hide_something(int parent, const char *name)
{
    struct stat status;
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return errno != ENOENT;
    return status.st_uid == geteuid() || faccessat(parent, name, X_OK, 0) == 0;
}

static void walk_folder(const Walk *walk, int parent, const char *path, bool in_data, int depth)
{
    const char *name = parent == AT_FDCWD ? path : path_name(path);
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (folder == NULL) {
        close_descriptor(&fd);
        if (errno != ENOENT && could_hide_something(parent, name))
            report(walk, path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder)) != NULL;) {
        const unsigned char type = type_of(fd, entry);
        if ((in_data && type == DT_REG) || text_equal(entry->d_name, ".") ||
            text_equal(entry->d_name, ".."))
            continue;
        autofree char *child = path_join(path, entry->d_name);
        judge(walk, fd, child, type, in_data, depth);
    }
    closedir(folder);
}

StateScan state_scan_open(const Scope *scope, const Watch *watch)
{
    StateScan scan = {0};
    walk_folder(&(Walk){&scan, scope, watch, .enters_data = true}, AT_FDCWD, watch->path, false, 0);
    list_sort(&scan.known_links);
    return scan;
}

void state_scan(StateScan *scan, const Scope *scope, const Watch *watch, bool final, List *paths)
{
    const int64_t start = clock_microseconds();
    const Walk walk = {scan, scope, watch, final || start >= scan->next_descent, paths};
    walk_folder(&walk, AT_FDCWD, watch->path, false, 0);
    if (walk.enters_data)
        scan->next_descent = start + (clock_microseconds() - start) * REST_FACTOR;
}

void state_scan_close(StateScan *scan)
{
    list_free(&scan->known_links);
    list_free(&scan->reported);
}
