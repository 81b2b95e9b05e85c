/*
 * Without mounts, nothing can take the place of a repository's `config` and `hooks`. So git gets a
 * GIT_COMMON_DIR of links: those two lead to the private copies, and the rest to the real files.
 */
#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/control/git_run.h"
#include "wrapper/control/inside.h"
#include "wrapper/git/folder.h"

/* These make other repositories, or write the common folder's path into files. */
static const char *const unlinked_commands[] = {"init", "clone", "worktree", "gc", "maintenance"};
/* git follows a link before it creates these, so their links may dangle. */
static const char *const created_files[] = {"packed-refs", "shallow"};

static const char *kept_in(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (rule->kept_in != NULL && text_equal(rule->path, path))
            return rule->kept_in;
    return NULL;
}

static void add_link(const Scope *scope, const char *links, const char *common, const char *name)
{
    autofree char *real = path_join(common, name);
    autofree char *link = path_join(links, name);
    const char *copy = kept_in(scope, real);
    /* It fails if an earlier git has made the link. */
    if (!text_ends(name, ".lock") && symlink(copy ? copy : real, link) != 0)
        return;
}

static void update_links(const Scope *scope, const char *links, const char *common)
{
    autolist stale = folder_list(links, DT_LNK);
    EACH(name, &stale) {
        autofree char *link = path_join(links, *name);
        if (access(link, F_OK) != 0 && !TEXT_AMONG(*name, created_files))
            unlink(link);
    }
    autolist names = folder_list(common, DT_UNKNOWN);
    for (size_t i = 0; i < COUNT(created_files); i++)
        list_add_new(&names, created_files[i]);
    EACH(name, &names)
        add_link(scope, links, common, *name);
}

/* What git has created or deleted among the links, it has meant for the real folder. */
static void carry_back(const char *links, const char *common)
{
    autolist folders = folder_list(links, DT_DIR);
    EACH(name, &folders) {
        autofree char *made = path_join(links, *name);
        autofree char *real = path_join(common, *name);
        rename(made, real);
    }
    autofree char *link = path_join(links, "shallow");
    autofree char *real = path_join(common, "shallow");
    if (git_is_absent(link))
        unlink(real);
}

int git_run(const GitCall *call)
{
    AUTO(error_free) Error ignored = {0};
    autoscope scope = {0};
    autofree char *config = call->common ? path_join(call->common, "config") : NULL;
    const char *command = call->words.items[call->command];
    const char *temp = getenv("TMPDIR");
    const char *inherited = getenv("GIT_COMMON_DIR");
    autofree char *all_links = xasprintf("%s/.git-links", temp ? temp : "/tmp");
    /* A hook may run git in another repository. */
    if (inherited != NULL && text_starts(inherited, all_links))
        unsetenv("GIT_COMMON_DIR");
    autofree char *links =
        config ? xasprintf("%s/%016jx", all_links, (uintmax_t)text_hash(config)) : NULL;
    if (links == NULL || command == NULL || TEXT_AMONG(command, unlinked_commands) ||
        getenv("GIT_COMMON_DIR") != NULL || !inside_read_scope(&scope, &ignored) ||
        kept_in(&scope, config) == NULL || !folder_create(links)) {
        const pid_t child = git_fork();
        if (child <= 0)
            git_become(call);
        return git_wait(child);
    }
    update_links(&scope, links, call->common);
    setenv("GIT_COMMON_DIR", links, 1);
    const pid_t child = git_fork();
    if (child <= 0)
        git_become(call);
    const int status = git_wait(child);
    carry_back(links, call->common);
    return status;
}
