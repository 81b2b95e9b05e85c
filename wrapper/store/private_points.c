#include "wrapper/store/private_points.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/private_data.h"

enum {
    MAX_LIST_BYTES = 4 << 20
};

int point_open_parent(const char *top, const char *path, bool creates)
{
    autolist names = list_split(path, "/");
    int folder = open(top, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    for (size_t i = 0; i + 1 < names.count && folder >= 0; i++) {
        autoclose int parent = folder;
        if (creates)
            mkdirat(parent, names.items[i], 0700);
        folder = folder_open(parent, names.items[i]);
    }
    return folder;
}

static void add_point(const Scope *scope, const char *path, List *points)
{
    const Rule *around = private_data_around(scope, path);
    if (around == NULL || text_equal(around->path, path) || strchr(path, '\n') != NULL)
        return;
    autofree char *point =
        xasprintf("folders/%s/%s", path_name(around->kept_in), path_rest(path, around->path));
    list_add_new(points, point);
}

static List points_of(const Scope *scope)
{
    List points = {0};
    EACH(rule, &scope->rules)
        if (rule->file_id.kind != KIND_MISSING &&
            (zone_is_readable(rule->zone) || rule->reads_as != NULL))
            add_point(scope, rule->path, &points);
    EACH(link, &scope->links)
        if (!link->pinned)
            add_point(scope, link->path, &points);
    return points;
}

/* Anything else there is the sandbox's own, from before the path was granted. */
static void remove_point(const char *store, const char *point)
{
    autoclose int folder = point_open_parent(store, point, false);
    const char *name = path_name(point);
    struct stat status;
    if (fstatat(folder, name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
        (!S_ISREG(status.st_mode) || status.st_size == 0))
        unlinkat(folder, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
}

bool points_record(const char *store, const Scope *scope, bool is_alone, Error *error)
{
    autofree char *path = path_join(store, "points");
    autofree char *before = file_read(path, MAX_LIST_BYTES, NULL);
    autolist listed = list_split(before ? before : "", "\n");
    autolist points = points_of(scope);
    EACH(point, &listed) {
        if (!is_alone)
            list_add_new(&points, *point);
        else if (!list_has(&points, *point))
            remove_point(store, *point);
    }
    list_sort(&points);
    autofree char *text = list_join(&points, "\n");
    return text_equal(text, before ? before : "") || file_save(path, text, true) ||
           fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
}
