#include "wrapper/git/judge.h"

#include <dirent.h>
#include <fnmatch.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/operation.h"

enum {
    MAX_LFS_HOOK_BYTES = 1024
};

/* clang-format off */
static const char *const harmless_settings[] = {
    "core.repositoryformatversion=*", "core.filemode=*", "core.bare=*", "core.logallrefupdates=*",
    "core.ignorecase=*", "core.precomposeunicode=*", "core.symlinks=*", "core.worktree=*",
    "core.autocrlf=*", "core.eol=*", "core.safecrlf=*", "core.longpaths=*", "core.quotepath=*",
    "core.untrackedcache=*", "core.sparsecheckout=*", "core.sparsecheckoutcone=*",
    "core.fsmonitor=false", "index.sparse=*", "color.*", "advice.*", "init.defaultbranch=*",
    "extensions.objectformat=*", "extensions.worktreeconfig=*", "extensions.relativeworktrees=*",
    "extensions.refstorage=files", "extensions.refstorage=reftable",
    "user.name=*", "user.email=*", "commit.gpgsign=false", "tag.gpgsign=false",
    "remote.fetch=*", "remote.tagopt=*", "remote.prune=*", "remote.mirror=*", "remote.promisor=*",
    "remote.partialclonefilter=*", "remote.gh-resolved=*",
    "branch.merge=*", "branch.rebase=*", "branch.description=*", "branch.vscode-merge-base=*",
    "pull.rebase=*", "pull.ff=*", "push.default=*", "push.autosetupremote=*", "fetch.prune=*",
    "merge.ff=*", "merge.conflictstyle=*", "rerere.enabled=*", "gc.auto=*", "maintenance.auto=*",
    "submodule.active=*", "submodule.branch=*", "submodule.recurse=*", "submodule.ignore=*",
    "submodule.update=[!!]*", "lfs.repositoryformatversion=*", "lfs.access=*", "lfs.locksverify=*",
};

/* git takes each of these values for a URL if no remote has that name. */
static const char *const url_settings[] = {
    "remote.url=*", "remote.pushurl=*", "remote.pushdefault=*", "branch.remote=*",
    "branch.pushremote=*", "submodule.url=*",
};
/* clang-format on */

static const char *const native_schemes[] = {"https://", "http://", "ssh://", "git://", "file://"};

static bool matches_any(const char *text, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], text, 0) == 0)
            return true;
    return false;
}

/* For NAME::ADDRESS and for any other scheme, git runs the program git-remote-NAME. */
static bool url_is_harmless(const char *url)
{
    for (size_t i = 0; i < COUNT(native_schemes); i++)
        if (text_starts(url, native_schemes[i]))
            return true;
    return *url != '-' && strstr(url, "::") == NULL && strstr(url, "://") == NULL;
}

bool git_setting_is_harmless(const char *setting)
{
    return matches_any(setting, url_settings, COUNT(url_settings))
               ? url_is_harmless(strchr(setting, '=') + 1)
               : matches_any(setting, harmless_settings, COUNT(harmless_settings));
}

/* Its message differs between versions, so any text counts that the shell takes literally. */
bool git_hook_is_from_lfs(const char *name, const char *text)
{
    static const char start[] = "#!/bin/sh\ncommand -v git-lfs >/dev/null 2>&1 || { ";
    static const char *const printers[] = {"echo >&2 \"", "printf >&2 \"\\n%s\\n\\n\" \""};
    if (!text_starts(text, start))
        return false;
    text += strlen(start);
    autofree char *end = xasprintf("\"; exit 2; }\ngit lfs %s \"$@\"\n", name);
    for (size_t i = 0; i < COUNT(printers); i++) {
        if (!text_starts(text, printers[i]))
            continue;
        const char *rest = text + strlen(printers[i]);
        rest += strcspn(rest, "\"$`");
        return rest[-1] != '\\' && text_equal(rest, end) && strpbrk(name, " \t\n;&|$`<>") == NULL;
    }
    return false;
}

static void judge_config(const char *git_folder, const char *name, GitVerdict *verdict)
{
    autofree char *path = path_join(git_folder, name);
    if (git_is_absent(path))
        return;
    autofree char *text = git_read_plain(path, GIT_MAX_CONFIG_BYTES);
    autolist settings = git_config_parse(text ? text : "");
    bool is_harmless = text != NULL;
    EACH(setting, &settings) {
        is_harmless &= git_setting_is_harmless(*setting);
        if (text_starts(*setting, "core.worktree="))
            list_add_new(&verdict->work_trees, strchr(*setting, '=') + 1);
        const char *url = strchr(*setting, '=') + 1;
        url += text_starts(url, "file://") ? strlen("file://") : 0;
        if (matches_any(*setting, url_settings, COUNT(url_settings)) &&
            url[strcspn(url, ":/")] != ':')
            list_add_new(&verdict->remotes, url);
    }
    if (!is_harmless)
        list_add(&verdict->suspects, path);
}

static void judge_hooks(const char *git_folder, List *suspects)
{
    autofree char *folder = path_join(git_folder, "hooks");
    struct stat status;
    if (git_is_absent(folder))
        return;
    if (lstat(folder, &status) != 0 || S_ISLNK(status.st_mode) || access(folder, R_OK) != 0) {
        list_add(suspects, folder);
        return;
    }
    autolist names = folder_list(folder, DT_UNKNOWN);
    EACH(name, &names) {
        if (text_ends(*name, ".sample"))
            continue;
        autofree char *path = path_join(folder, *name);
        autofree char *text = git_read_plain(path, MAX_LFS_HOOK_BYTES);
        if (text == NULL || !git_hook_is_from_lfs(*name, text))
            list_add(suspects, path);
    }
}

/* A file in one of these defines a remote, as in git's early days. */
static void judge_old_remotes(const char *git_folder, const char *name, List *suspects)
{
    autofree char *folder = path_join(git_folder, name);
    const bool is_readable = access(folder, R_OK) == 0;
    if (!is_readable && errno == EACCES)
        list_add(suspects, folder);
    autolist names = is_readable ? folder_list(folder, DT_UNKNOWN) : (List){0};
    EACH(remote, &names)
        list_take(suspects, path_join(folder, *remote));
}

GitVerdict git_judge_folder(const char *git_folder, bool is_protected)
{
    GitVerdict verdict = {0};
    judge_config(git_folder, "config", &verdict);
    judge_config(git_folder, "config.worktree", &verdict);
    judge_old_remotes(git_folder, "remotes", &verdict.suspects);
    judge_old_remotes(git_folder, "branches", &verdict.suspects);
    if (!is_protected) {
        judge_hooks(git_folder, &verdict.suspects);
        git_judge_operations(git_folder, &verdict.suspects);
    }
    return verdict;
}

void git_verdict_free(GitVerdict *verdict)
{
    list_free(&verdict->suspects);
    list_free(&verdict->work_trees);
    list_free(&verdict->remotes);
}
