/* A sandbox may have written the ".git" file, so a git folder is granted only if it points back. */
#include "wrapper/git/worktree.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/folder.h"
#include "wrapper/machine/candidates.h"

enum {
    MAX_SIBLINGS = 256
};

static char *real_pointer(const char *folder, const char *name)
{
    autofree char *path = git_read_pointer(folder, name);
    return path ? file_real_path(path) : NULL;
}

static bool has(const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    return access(path, F_OK) == 0;
}

static bool is_git_folder(const char *path)
{
    /* The name is checked too: a sandbox can fill a granted folder, but cannot rename it. */
    const bool named = text_ends(path, ".git") || text_ends(path, "/.bare") ||
                       strstr(path, ".git/modules/") != NULL ||
                       strstr(path, ".git/worktrees/") != NULL || strstr(path, "/.bare/") != NULL;
    return named && has(path, "HEAD") && has(path, "objects") && has(path, "refs") &&
           has(path, "config");
}

/* The real root of the work tree that a COMMON/worktrees/NAME entry and it agree on, or NULL. */
static char *work_tree_of(const char *entry)
{
    autofree char *back = git_read_pointer(entry, "gitdir");
    if (back == NULL || !text_ends(back, "/.git"))
        return NULL;
    autofree char *spelled = path_parent(back);
    autofree char *root = file_real_path(spelled);
    autofree char *forth = root ? real_pointer(root, ".git") : NULL;
    return text_equal(forth, entry) ? steal(&root) : NULL;
}

static char *common_folder_of(const char *entry, const char *workspace)
{
    autofree char *worktrees = path_parent(entry);
    autofree char *common = path_parent(worktrees);
    autofree char *named = real_pointer(entry, "commondir");
    autofree char *root = work_tree_of(entry);
    const bool genuine = text_equal(path_name(worktrees), "worktrees") &&
                         text_equal(named, common) && is_git_folder(common) &&
                         text_equal(root, workspace);
    return genuine ? steal(&common) : NULL;
}

char *git_common_folder(const char *root)
{
    autofree char *entry = real_pointer(root, ".git");
    if (entry != NULL)
        return path_within(entry, root) ? NULL : common_folder_of(entry, root);
    autofree char *own = path_join(root, ".git");
    struct stat status;
    return lstat(own, &status) == 0 && S_ISDIR(status.st_mode) ? steal(&own) : NULL;
}

static bool is_submodule_of(const char *git_folder, const char *workspace)
{
    autolist settings = git_read_config(git_folder);
    const char *work_tree = list_value(&settings, "core.worktree");
    autofree char *spelled = work_tree ? path_join(git_folder, work_tree) : NULL;
    autofree char *root = spelled ? file_real_path(spelled) : NULL;
    return is_git_folder(git_folder) && text_equal(root, workspace);
}

/* What is blocked in the workspace, such as .env, is blocked in its siblings too. */
static void add_sibling(Facts *facts, const char *root, const char *workspace)
{
    if (root == NULL || text_equal(root, workspace))
        return;
    candidates_add(
        facts, root,
        (Candidate){.zone = ZONE_READ_ONLY, .purpose = PURPOSE_WORKTREE, .need = NEED_IF_HIDDEN});
    candidates_repeat_under(facts, workspace, root);
}

static void add_siblings(Facts *facts, const char *common, const char *workspace)
{
    autofree char *main_root = text_equal(path_name(common), ".git") ? path_parent(common) : NULL;
    add_sibling(facts, main_root, workspace);
    autofree char *worktrees = path_join(common, "worktrees");
    autolist names = folder_list(worktrees, DT_DIR);
    for (size_t i = 0; i < names.count && i < MAX_SIBLINGS; i++) {
        autofree char *entry = path_join(worktrees, names.items[i]);
        autofree char *root = work_tree_of(entry);
        add_sibling(facts, root, workspace);
    }
}

void git_survey_worktree(const Survey *survey, Facts *facts, const char *workspace)
{
    autofree char *git_folder = real_pointer(workspace, ".git");
    if (git_folder == NULL) {
        autofree char *own = path_join(workspace, ".git");
        add_siblings(facts, own, workspace);
        return;
    }
    if (path_within(git_folder, workspace))
        return;

    autofree char *common = common_folder_of(git_folder, workspace);
    if (common == NULL && !is_submodule_of(git_folder, workspace)) {
        list_add(&facts->distrusted, git_folder);
        return;
    }
    const Candidate shared = {.zone = survey->read_only_mode ? ZONE_READ_ONLY : ZONE_WRITABLE,
                              .purpose = PURPOSE_WORKTREE};
    candidates_add(facts, common ? common : git_folder, shared);
    if (common != NULL)
        add_siblings(facts, common, workspace);
}
