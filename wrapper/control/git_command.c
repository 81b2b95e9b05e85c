#include "wrapper/control/git_command.h"

#include <dirent.h>
#include <sys/wait.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/control/git_run.h"
#include "wrapper/control/inside.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/git/folder.h"
#include "wrapper/machine/machine.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/sandbox/sandbox.h"

enum {
    STATUS_GIT_FATAL = 128,
    MAX_MODULE_DEPTH = 8
};

static const char *const options_with_value[] = {
    "-C", "-c", "--git-dir", "--work-tree", "--namespace", "--config-env", "--attr-source"};

static const char *const restoring_commands[] = {"reset", "checkout", "restore", "switch"};

static void call_free(GitCall *call)
{
    list_free(&call->words);
    free(call->folder);
    free(call->git_folder);
    free(call->common);
}

static char *find_real_git(const char *here)
{
    const char *search_path = getenv("PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");
    autofree char *own = path_join(sandbox_enclosing(), "bin/git");
    struct stat ours = {0};
    stat(own, &ours);
    EACH(folder, &folders) {
        autofree char *found = find_program("git", *folder, here);
        struct stat status;
        if (found != NULL && stat(found, &status) == 0 && !file_is_same(&status, &ours))
            return steal(&found);
    }
    return NULL;
}

static bool has(const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    return access(path, F_OK) == 0;
}

static char *find_git_folder(const char *start)
{
    for (autofree char *folder = file_real_path(start); folder != NULL; path_ascend(folder)) {
        if (has(folder, ".git"))
            return git_folder_of(folder);
        if (has(folder, "HEAD") && has(folder, "objects") && has(folder, "refs"))
            return steal(&folder);
        if (text_equal(folder, "/"))
            break;
    }
    return NULL;
}

/* Reads the options before the subcommand. */
static void locate(GitCall *call)
{
    const char *named = getenv("GIT_DIR");
    char *const *words = call->words.items;
    size_t i = 1;
    for (; words[i] != NULL && *words[i] == '-'; i++) {
        if (text_starts(words[i], "--git-dir="))
            named = strchr(words[i], '=') + 1;
        if (!TEXT_AMONG(words[i], options_with_value) || words[i + 1] == NULL)
            continue;
        if (text_equal(words[i++], "--git-dir"))
            named = words[i];
        if (text_equal(words[i - 1], "-C")) {
            autofree char *before = call->folder;
            call->folder = path_join(before, words[i]);
        }
    }
    call->command = i;
    call->git_folder = named ? path_join(call->folder, named) : find_git_folder(call->folder);
    autofree char *common =
        call->git_folder ? git_read_pointer(call->git_folder, "commondir") : NULL;
    call->common = call->git_folder ? file_real_path(common ? common : call->git_folder) : NULL;
}

/* The index of the next word of `git worktree` that is no option, or words.count. */
static size_t next_operand(const GitCall *call, size_t after)
{
    size_t i = after + 1;
    for (; i < call->words.count && *call->words.items[i] == '-'; i++) {
        const char *word = call->words.items[i];
        if (text_equal(word, "--"))
            return i + 1;
        const char *branch = word[1] != '-' ? strpbrk(word, "bB") : NULL;
        i += text_equal(word, "--reason") || (branch != NULL && branch[1] == '\0');
    }
    return MIN(i, call->words.count);
}

static char *real_operand(const GitCall *call, size_t index)
{
    autofree char *path = path_join(call->folder, call->words.items[index]);
    autoresolved resolved = resolve_path(path);
    return path_clean(resolved.real);
}

/* git also takes the last names of a worktree's path. NULL if it lists no such worktree. */
static char *find_worktree(const GitCall *call, size_t index)
{
    autofree char *spelled = real_operand(call, index);
    autofree char *ending = xasprintf("/%s", call->words.items[index]);
    autofree char *worktrees = path_join(call->common, "worktrees");
    autolist names = folder_list(worktrees, DT_DIR);
    EACH(name, &names) {
        autofree char *entry = path_join(worktrees, *name);
        autofree char *pointer = git_read_pointer(entry, "gitdir");
        autofree char *dot_git = pointer ? file_real_path(pointer) : NULL;
        autofree char *root = dot_git ? path_parent(dot_git) : NULL;
        if (root != NULL && (text_equal(root, spelled) || text_ends(root, ending)))
            return steal(&root);
    }
    return NULL;
}

static bool can_write(const Scope *scope, const char *path)
{
    const Zone zone = scope_decide(scope, path).zone;
    return zone == ZONE_WRITABLE || zone == ZONE_PRIVATE;
}

static bool ask_for(const Scope *scope, const char *path, Error *error)
{
    bool agreed = can_write(scope, path);
    autofree char *answer = agreed ? NULL : inside_call("request", path, &agreed);
    if (agreed)
        return true;
    autofree char *shown = path_abbreviate(path, scope->home);
    autofree char *word = text_shell_word(shown);
    fail(error, _("git has changed nothing, because the sandbox cannot write %s: %s"), shown,
         answer && *answer ? answer : _("it was not allowed"));
    return advise(
        error,
        _("Keep worktrees in the project, or run this outside: mkdir -p %s && scopeshelf allow %s"),
        word, word);
}

static int run_silently(const GitCall *call)
{
    const pid_t child = git_fork();
    if (child == 0 && freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr))
        git_become(call);
    if (child == 0)
        _exit(STATUS_FAILURE);
    return git_wait(child);
}

/* Runs another subcommand with the same options before it, and gives its exit status. */
static int ask_git(const GitCall *call, const char *const *words)
{
    AUTO(call_free) GitCall other = {.command = call->command};
    list_extend(&other.words, &(List){call->words.items, call->command});
    list_add_all(&other.words, words);
    int status = run_silently(&other);
    return WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_FAILURE;
}

#define ASK_GIT(call, ...) ask_git(call, (const char *const[]){__VA_ARGS__, NULL})

/* The commit that `checkout` or `switch` goes to, if the words could name one. */
static const char *destination_of(const GitCall *call)
{
    const char *last = call->words.items[call->words.count - 1];
    if (call->words.count == call->command + 1 || list_has(&call->words, "--") ||
        text_starts(last, "--"))
        return NULL;
    return text_equal(last, "-") ? "@{-1}" : last;
}

/* In a subfolder, git would switch the branch and leave the files that it cannot write as they are.
 */
static bool check_switch(const GitCall *call, Error *error)
{
    autoscope scope = {0};
    autofree char *folder = file_real_path(call->folder);
    autofree char *top = folder ? git_top_of(folder) : NULL;
    const char *target = destination_of(call);
    if (target == NULL || top == NULL || !inside_read_scope(&scope, error) ||
        can_write(&scope, top) || scope.workspace == NULL || !path_below(scope.workspace, top))
        return true;
    autofree char *own = xasprintf(":(top,exclude,literal)%s", path_rest(scope.workspace, top));
    autofree char *remote = xasprintf("origin/%s", target);
    const int status = ASK_GIT(call, "diff", "--quiet", "HEAD", target, "--", ":/", own);
    if ((status > 1 ? ASK_GIT(call, "diff", "--quiet", "HEAD", remote, "--", ":/", own) : status) !=
        1)
        return true;
    autofree char *shown = path_abbreviate(top, scope.home);
    fail(error, _("git has changed nothing, because %s differs outside this sandbox's folder"),
         target);
    return advise(error, _("Switch outside, or start in %s"), shown);
}

/* The user's own configuration is read-only, so the filter goes into the repository's. */
static void keep_lfs_local(GitCall *call)
{
    static const char *const places[] = {"--local", "--worktree", "--system", "--file", "--help"};
    EACH(word, &call->words)
        if (TEXT_AMONG(*word, places))
            return;
    if (call->common != NULL && ASK_GIT(call, "config", "--global", "filter.lfs.process") != 0)
        list_add(&call->words, "--local");
}

/* `rm -r` of a submodule's git folder stops at its protected files, and git then takes it for one.
 */
static void mention_remnants(const char *folder, int depth)
{
    autolist names = folder_list(folder, DT_DIR);
    EACH(name, &names) {
        autofree char *path = path_join(folder, *name);
        if (has(path, "HEAD") || depth == MAX_MODULE_DEPTH)
            continue;
        if (has(path, "config") && has(path, "hooks"))
            say(_("%s is protected, so it was only half deleted; delete it outside"), path);
        else
            mention_remnants(path, depth + 1);
    }
}

/* git moves a worktree into a folder that exists, as a granted one does, so it is lifted after. */
static int move_to_granted(GitCall *call, size_t index, const char *target)
{
    autofree char *inner = xasprintf("%s/.moving-%d", target, getpid());
    free(call->words.items[index]);
    call->words.items[index] = xstrdup(inner);
    const int status = git_run(call);
    if (status != 0)
        return status;
    autolist names = folder_list(inner, DT_UNKNOWN);
    EACH(name, &names) {
        autofree char *from = path_join(inner, *name);
        autofree char *to = path_join(target, *name);
        rename(from, to);
    }
    rmdir(inner);
    AUTO(call_free) GitCall repair = {.command = 3};
    LIST_ADD(&repair.words, call->words.items[0], "-C", target, "worktree", "repair");
    return run_silently(&repair);
}

/* git would create the branch, or delete its record of a worktree, and only then fail. */
static int run_worktree(GitCall *call, Error *error)
{
    const size_t count = call->words.count;
    const char *action = call->words.items[call->command + 1];
    const size_t first = next_operand(call, call->command + 1);
    const size_t second = next_operand(call, first);
    const bool moves = text_equal(action, "move") && second < count;
    autoscope scope = {0};
    if (first == count || call->common == NULL || !inside_read_scope(&scope, error) ||
        !can_write(&scope, call->common))
        return git_run(call);
    autofree char *old = moves || text_equal(action, "remove") ? find_worktree(call, first) : NULL;
    autofree char *new = text_equal(action, "add") ? real_operand(call, first)
                         : moves &&old != NULL     ? real_operand(call, second)
                                                   : NULL;
    if (moves && new != NULL && !git_is_absent(new)) {
        autofree char *folder = new;
        new = path_join(folder, path_name(old));
    }
    if (text_equal(old, scope.workspace) && old != NULL) {
        fail(error, "%s", _("git cannot move or remove the worktree that this sandbox works in"));
        return W_EXITCODE(STATUS_GIT_FATAL, 0);
    }
    if ((old != NULL && !ask_for(&scope, old, error)) ||
        (new != NULL && !ask_for(&scope, new, error)))
        return W_EXITCODE(STATUS_GIT_FATAL, 0);
    autolist found = moves && new != NULL ? folder_list(new, DT_UNKNOWN) : (List){0};
    return moves && new != NULL && !can_write(&scope, new) && found.count == 0
               ? move_to_granted(call, second, new)
               : git_run(call);
}

static int run_command(GitCall *call, Error *error)
{
    const char *command = call->words.items[call->command];
    autofree char *modules = call->git_folder ? path_join(call->git_folder, "modules") : NULL;
    if (text_equal(command, "worktree"))
        return run_worktree(call, error);
    if ((text_equal(command, "checkout") || text_equal(command, "switch")) &&
        !check_switch(call, error))
        return W_EXITCODE(STATUS_GIT_FATAL, 0);
    /* Until the index knows a blocked file's cover, git would try to write the file, and fail. */
    if (command != NULL && sandbox_system == SYSTEM_LINUX &&
        TEXT_AMONG(command, restoring_commands))
        ASK_GIT(call, "update-index", "-q", "--refresh");
    if (text_equal(command, "lfs") && text_equal(call->words.items[call->command + 1], "install"))
        keep_lfs_local(call);
    if (text_equal(command, "submodule") && modules != NULL)
        mention_remnants(modules, 0);
    return git_run(call);
}

int git_command_main(char **words, Error *error)
{
    char *here = file_real_path(".");
    AUTO(call_free) GitCall call = {.folder = here ? here : xstrdup("/")};
    char *program = find_real_git(call.folder);
    if (program == NULL) {
        fail(error, _("%s: command not found"), "git");
        return STATUS_NOT_FOUND;
    }
    list_take(&call.words, program);
    list_add_all(&call.words, (const char *const *)words);
    locate(&call);
    int status = run_command(&call, error);
    if (!WIFSIGNALED(status))
        return WEXITSTATUS(status);
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return STATUS_SIGNAL + WTERMSIG(status);
}
