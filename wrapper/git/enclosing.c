#include "wrapper/git/enclosing.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/worktree.h"

/* Like git, this passes over a .git folder that is no repository. */
static bool is_top(const char *folder, struct stat *status)
{
    autofree char *dot_git = path_join(folder, ".git");
    autofree char *head = path_join(dot_git, "HEAD");
    return lstat(dot_git, status) == 0 && (S_ISREG(status->st_mode) || access(head, F_OK) == 0);
}

char *git_top_of(const char *folder)
{
    autofree char *top = xstrdup(folder);
    struct stat status;
    for (; !text_equal(top, "/"); path_ascend(top))
        if (is_top(top, &status))
            return status.st_uid == geteuid() || geteuid() == 0 ? steal(&top) : NULL;
    return NULL;
}

/* With a writable index and a hidden work tree, git would stage the deletion of every file. */
static bool can_be_shown(const Survey *survey, const Facts *facts, const char *top)
{
    EACH(home, &facts->homes)
        if (path_within(*home, top))
            return false;
    return !path_within(survey->backend->session, top);
}

void git_survey_enclosing(const Survey *survey, Facts *facts, List *roots)
{
    const char *workspace = survey->real_workspace;
    if (workspace == NULL || !config_has(survey->config, KEY_ENABLE, FEATURE_REPOSITORY))
        return;
    autofree char *top = git_top_of(workspace);
    if (top == NULL || text_equal(top, workspace) || !can_be_shown(survey, facts, top))
        return;

    /* What is blocked in the workspace, such as .env, is blocked at the top too. */
    candidates_repeat_under(facts, workspace, top);
    Candidate pattern = {.zone = ZONE_READ_ONLY,
                         .purpose = PURPOSE_WORKTREE,
                         .origin = {LAYER_FEATURE, intern(FEATURE_REPOSITORY)},
                         .need = NEED_IF_HIDDEN};
    candidates_add(facts, top, pattern);
    autofree char *dot_git = path_join(top, ".git");
    struct stat status;
    pattern.zone = survey->read_only_mode ? ZONE_READ_ONLY : ZONE_WRITABLE;
    if (lstat(dot_git, &status) == 0 && S_ISDIR(status.st_mode))
        candidates_add(facts, dot_git, pattern);
    git_survey_worktree(survey, facts, top);
    list_add_new(roots, top);
}
