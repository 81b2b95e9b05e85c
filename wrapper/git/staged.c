#include "wrapper/git/staged.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/folder.h"

enum {
    MAX_FOLDERS = 32768,
    MAX_DEPTH = 32
};

typedef struct {
    const Staged *staged;
    const Scope *scope;
    const char *location;
    List *repositories;
    List git_folders; /* real: of the work trees that are reported */
    size_t folders;
} Scan;

static char *stamp_of_index(const char *git_folder)
{
    autofree char *index = path_join(git_folder, "index");
    struct stat status = {0};
    return stat(index, &status) == 0 ? file_stamp(&status) : xasprintf("%d", errno);
}

/* The git folders of the repository's other worktrees, whose indexes are writable too. */
static List other_git_folders(const char *git_folder)
{
    autofree char *named = git_read_pointer(git_folder, "commondir");
    autofree char *common = file_real_path(named ? named : git_folder);
    autofree char *own = file_real_path(git_folder);
    List folders = {0};
    if (common == NULL || own == NULL)
        return folders;
    autofree char *worktrees = path_join(common, "worktrees");
    autolist names = folder_list(worktrees, DT_UNKNOWN);
    list_add(&folders, common);
    for (size_t i = 0; i < names.count && i < MAX_FOLDERS; i++)
        list_take(&folders, path_join(worktrees, names.items[i]));
    list_remove(&folders, own);
    return folders;
}

/* Their work trees are not the sandbox's, so only an entry that leads out of one matters. */
static void check_other_indexes(Staged *staged, const char *git_folder, List *repositories)
{
    autolist folders = other_git_folders(git_folder);
    autolist before = staged->others;
    staged->others = (List){0};
    EACH(folder, &folders) {
        autolist links = {0};
        char *stamp = stamp_of_index(*folder);
        list_take(&staged->others, stamp);
        if (repositories != NULL && !list_has(&before, stamp) && !git_read_links(*folder, &links))
            list_take(repositories, path_join(*folder, "index"));
    }
}

Staged staged_open(const char *root, bool has_links)
{
    autofree char *git_folder = git_folder_of(root);
    Staged staged = {root, .stamp = stamp_of_index(git_folder)};
    if (has_links)
        git_read_links(git_folder, &staged.links);
    check_other_indexes(&staged, git_folder, NULL);
    return staged;
}

/* The work tree has been writable, also if it has been revoked since. */
static bool is_writable(const Scan *scan, const char *folder, const char *name)
{
    autofree char *now = path_join(folder, name);
    if (!path_within(now, scan->location))
        return zone_is_writable(verdict_once_present(scope_decide(scan->scope, now)));
    autofree char *path = path_join(scan->staged->root, path_rest(now, scan->location));
    EACH(rule, &scan->scope->rules)
        if (rule->zone == ZONE_PROTECTED && path_below(rule->path, scan->staged->root) &&
            path_within(path, rule->path))
            return false;
    return !links_have(&scan->scope->links, &(Link){path, .pinned = true});
}

/* Every git folder of the start has a rule for this name, whether the file exists or not. */
static bool is_unprotected(const Scan *scan, const char *git_folder)
{
    return is_writable(scan, git_folder, "commondir");
}

static void check_work_tree(Scan *scan, const char *path)
{
    autofree char *dot_git = path_join(path, ".git");
    struct stat status = {0};
    if (lstat(dot_git, &status) != 0 && errno != EACCES)
        return;
    autofree char *git_folder = git_folder_of(path);
    autofree char *real = file_real_path(git_folder);
    /* A link may lead elsewhere for git than for us, as through /proc/self. */
    const bool points_elsewhere = S_ISREG(status.st_mode) || S_ISLNK(status.st_mode);
    if (points_elsewhere ? !is_writable(scan, path, ".git") : !is_unprotected(scan, dot_git))
        return;
    list_add(scan->repositories, path);
    if (real != NULL)
        list_add(&scan->git_folders, real);
}

/* A submodule's name may have slashes, so its git folder lies at any depth. */
static void check_modules(Scan *scan, const char *folder, int depth)
{
    struct stat status;
    autofree char *head = path_join(folder, "HEAD");
    if (lstat(folder, &status) != 0 || S_ISREG(status.st_mode) ||
        list_has(&scan->git_folders, folder) || !is_writable(scan, folder, ""))
        return;
    autolist settings = git_read_config(folder);
    const bool is_git_folder =
        depth > 0 &&
        (faccessat(AT_FDCWD, head, F_OK, AT_SYMLINK_NOFOLLOW) == 0 || settings.count > 0);
    if (!S_ISDIR(status.st_mode) || access(folder, R_OK | X_OK) != 0 || depth > MAX_DEPTH ||
        ++scan->folders == MAX_FOLDERS || (is_git_folder && is_unprotected(scan, folder))) {
        list_add(scan->repositories, folder);
        return;
    }
    autolist names = folder_list(folder, DT_UNKNOWN);
    EACH(name, &names) {
        autofree char *child = path_join(folder, *name);
        if (scan->folders < MAX_FOLDERS && (!is_git_folder || text_equal(*name, "modules")))
            check_modules(scan, child, depth + 1);
    }
}

void staged_scan(Staged *staged, const Scope *scope, const char *location, bool is_last,
                 List *repositories)
{
    Scan scan = {staged, scope, location, .repositories = repositories};
    autofree char *git_folder = git_folder_of(location);
    autofree char *stamp = stamp_of_index(git_folder);
    if (!text_equal(stamp, staged->stamp) || (is_last && staged->is_touched)) {
        free(staged->stamp);
        staged->stamp = steal(&stamp);
        staged->is_touched = true;
        list_free(&staged->links);
        if (!git_read_links(git_folder, &staged->links))
            list_take(repositories, path_join(git_folder, "index"));
    }
    EACH(link, &staged->links) {
        autofree char *path = path_join(location, *link);
        check_work_tree(&scan, path);
    }
    /*
     * A new repository at the top is reported by its watched configuration, unless that is empty.
     */
    autofree char *config = path_join(location, ".git/config");
    struct stat status;
    if (stat(config, &status) != 0 || status.st_size == 0)
        check_work_tree(&scan, location);
    autofree char *real = file_real_path(git_folder);
    autofree char *modules = real ? path_join(real, "modules") : NULL;
    if (modules != NULL)
        check_modules(&scan, modules, 0);
    check_other_indexes(staged, git_folder, repositories);
    list_free(&scan.git_folders);
}

void staged_close(Staged *staged)
{
    free(staged->stamp);
    list_free(&staged->links);
    list_free(&staged->others);
}
