#include "wrapper/git/detach.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"

static bool has_protection(const Scope *scope, const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_PROTECTED && text_equal(rule->path, path))
            return true;
    return false;
}

static bool is_users_grant(const Rule *rule)
{
    return rule->zone == ZONE_WRITABLE && !layer_is_preset(rule->origin.layer) &&
           (rule->purpose == PURPOSE_GRANT || rule->purpose == PURPOSE_WORKSPACE);
}

/* An agent's state folder or a cache is writable too, but is no place for git's work. */
static bool is_in_project(const Scope *scope, const char *path)
{
    const Verdict verdict = scope_decide(scope, path);
    return verdict.zone == ZONE_WRITABLE &&
           (is_users_grant(verdict.rule) || verdict.rule->purpose == PURPOSE_WORKSPACE ||
            verdict.rule->purpose == PURPOSE_WORKTREE);
}

/* Whether the repository at the top of a grant keeps its git folder in `folder`. */
static bool serves_grant(const Scope *scope, const char *folder)
{
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE && rule->zone != ZONE_READ_ONLY)
            continue;
        autofree char *own =
            has_protection(scope, rule->path, ".git") ? git_folder_of(rule->path) : NULL;
        autofree char *real = own ? file_real_path(own) : NULL;
        if (path_within(rule->path, folder) || (real != NULL && path_within(real, folder)))
            return true;
    }
    return false;
}

/* Whether `path` is within the git folder of a nested repository or of another worktree. */
static bool is_in_nested_git_folder(const Scope *scope, const char *path)
{
    for (autofree char *folder = xstrdup(path); !text_equal(folder, "/"); path_ascend(folder)) {
        autofree char *parent = path_parent(folder);
        autofree char *above = path_parent(parent);
        if (text_equal(path_name(folder), ".git")
                ? is_in_project(scope, above) && !serves_grant(scope, parent)
                : text_equal(path_name(parent), "worktrees") &&
                      has_protection(scope, above, "commondir") && !serves_grant(scope, folder))
            return true;
    }
    return false;
}

static bool is_nested_protection(const Scope *scope, const Rule *rule)
{
    return rule->zone == ZONE_PROTECTED &&
           (rule->purpose == PURPOSE_GIT || rule->purpose == PURPOSE_GIT_CONFIG) &&
           is_in_nested_git_folder(scope, rule->path);
}

/* Whether a protected git folder lists this granted folder among its worktrees. */
static bool is_listed_worktree(const Scope *scope, const char *path)
{
    autofree char *entry = git_folder_of(path);
    autofree char *real = file_real_path(entry);
    autofree char *back = real ? git_read_pointer(real, "gitdir") : NULL;
    autofree char *dot_git = back ? file_real_path(back) : NULL;
    autofree char *root = dot_git ? path_parent(dot_git) : NULL;
    return text_equal(root, path) && is_in_nested_git_folder(scope, real);
}

static bool may_leave(const Scope *scope, const char *path, bool is_renamed)
{
    const Verdict verdict = scope_decide(scope, path);
    autofree char *around = verdict.zone == ZONE_PROTECTED ? path_parent(verdict.rule->path) : NULL;
    if ((scope->workspace != NULL && path_within(scope->workspace, path)) ||
        !is_in_project(scope, around ? around : path) ||
        (around != NULL && (is_renamed || !is_nested_protection(scope, verdict.rule))))
        return false;
    EACH(link, &scope->links)
        if (link->pinned && path_within(link->path, path) &&
            !is_in_nested_git_folder(scope, link->path))
            return false;
    EACH(rule, &scope->rules) {
        if (!path_within(rule->path, path) || is_nested_protection(scope, rule))
            continue;
        const bool is_its_grant = text_equal(rule->path, path) && !zone_restricts(rule->zone);
        if (!is_its_grant || (is_renamed && !is_listed_worktree(scope, path)))
            return false;
    }
    return true;
}

static bool may_arrive(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (path_within(rule->path, path) && !is_nested_protection(scope, rule))
            return false;
    return is_in_project(scope, path) && scope_decide(scope, path).pending == NULL;
}

static bool is_clean(const char *path)
{
    autofree char *clean = *path == '/' ? path_clean(path) : NULL;
    return text_equal(clean, path) && !text_equal(path, "/");
}

bool git_may_detach(const Scope *scope, const char *from, const char *to)
{
    return is_clean(from) && may_leave(scope, from, to != NULL) &&
           (to == NULL || (is_clean(to) && may_arrive(scope, to)));
}

/* The sandbox sees a private copy of these hooks, so git has not deleted the real ones. */
static void empty_hooks(int git_folder)
{
    const int fd = openat(git_folder, "hooks", O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    DIR *hooks = fd >= 0 ? fdopendir(fd) : NULL;
    for (const struct dirent *entry; hooks != NULL && (entry = readdir(hooks)) != NULL;)
        unlinkat(fd, entry->d_name, 0);
    if (hooks != NULL)
        closedir(hooks);
}

bool git_detach(const Scope *scope, const char *from, const char *to)
{
    errno = EBUSY;
    autoclose int source = git_may_detach(scope, from, to) ? beneath_open_parent(from) : -1;
    const char *name = path_name(from);
    struct stat status;
    if (source < 0 || fstatat(source, name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return false;
    if (to != NULL) {
        autoclose int target = beneath_open_parent(to);
        return target >= 0 && renameat(source, name, target, path_name(to)) == 0;
    }
    if (text_equal(name, "hooks") && scope_decide(scope, from).zone == ZONE_PROTECTED)
        empty_hooks(source);
    return unlinkat(source, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0) == 0;
}
