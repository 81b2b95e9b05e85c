#include "wrapper/git/copies.h"

#include <inttypes.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config_copy.h"
#include "wrapper/git/config_file.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/hooks_copy.h"

/* One for all launchers and workspaces, whose stores lie two levels below it. */
#define IN_USE "../../in-use"

enum {
    MAX_COPIES = 4096
};

static bool is_gits(const Rule *rule)
{
    return rule->zone == ZONE_PROTECTED &&
           (rule->purpose == PURPOSE_GIT || rule->purpose == PURPOSE_GIT_CONFIG);
}

static bool is_worktree_file(const char *path)
{
    return text_ends(path, "/config.worktree");
}

static bool can_be_copied(const Rule *rule)
{
    const FileKind kind = rule->file_id.kind;
    const bool is_config = rule->purpose == PURPOSE_GIT_CONFIG &&
                           (text_ends(rule->path, "/config") || is_worktree_file(rule->path));
    if (!is_gits(rule) || !(is_config || git_copy_is_of_hooks(rule->path)))
        return false;
    autofree char *git_folder = path_parent(rule->path);
    autofree char *head = path_join(git_folder, "HEAD");
    /* A mount needs a file, so a config.worktree that git would obey is created empty. */
    if (kind == KIND_MISSING && is_worktree_file(rule->path))
        return access(head, F_OK) == 0 && access(git_folder, W_OK) == 0;
    return kind == (is_config ? KIND_FILE : KIND_FOLDER) && access(head, F_OK) == 0 &&
           (access(rule->path, R_OK) == 0 || rule->file_id.to_create);
}

/* The rules that could overrule git's. */
static Scope other_rules(const Scope *scope)
{
    Scope others = {.restricts_missing = true};
    EACH(rule, &scope->rules)
        if (!is_gits(rule) ||
            (rule->file_id.kind == KIND_FOLDER && !git_copy_is_of_hooks(rule->path)))
            scope_add_rule(&others, rule);
    return others;
}

static bool is_in_copy(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    EACH(other, &matches)
        if (is_gits(*other) && (*other)->kept_in && !text_equal(path, (*other)->path))
            return true;
    return false;
}

/* What a hook links to in its own folder would otherwise be mounted over the copy. */
static void remove_rules_in_copies(Scope *scope)
{
    autopositions covered = {0};
    EACH(rule, &scope->rules)
        if (is_gits(rule) && strstr(rule->path, "/hooks/") != NULL && is_in_copy(scope, rule->path))
            PUSH(&covered, (size_t)(rule - scope->rules.items));
    scope_remove_rules(scope, &covered);
}

void git_copies_assign(Scope *scope, const char *store)
{
    autoscope others = other_rules(scope);
    autoset with_other_rule = {0};
    EACH(rule, &scope->rules)
        if (!is_gits(rule))
            set_add_with_ancestors(&with_other_rule, rule->path);
    EACH(rule, &scope->rules) {
        if (!can_be_copied(rule) || set_has(&with_other_rule, rule->path) ||
            scope_decide(&others, rule->path).zone != ZONE_WRITABLE)
            continue;
        autofree char *location = git_copy_location(store, rule->path);
        rule->kept_in = intern(location);
        if (rule->file_id.kind == KIND_MISSING)
            rule->file_id.kind = KIND_FILE;
    }
    remove_rules_in_copies(scope);
}

GitCopies git_copies_list(const Scope *scope)
{
    autoscope grants = {0};
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_WRITABLE || rule->purpose == PURPOSE_REVOKED)
            scope_add_rule(&grants, rule);
    GitCopies copies = {0};
    EACH(rule, &scope->rules) {
        if (!is_gits(rule) || rule->kept_in == NULL)
            continue;
        const Verdict around = scope_decide(&grants, rule->path);
        if (around.zone == ZONE_WRITABLE)
            PUSH(&copies, (GitCopied){xstrdup(rule->path), xstrdup(around.rule->path),
                                      around.rule->file_id});
    }
    return copies;
}

void git_copies_free(GitCopies *copies)
{
    EACH(copied, copies) {
        free(copied->path);
        free(copied->grant);
    }
    free(copies->items);
    *copies = (GitCopies){0};
}

const GitCopyKind *git_copy_kind(const char *path)
{
    return git_copy_is_of_hooks(path) ? &git_hooks_copy : &git_config_copy;
}

const char *git_copy_explain(int cause)
{
    static const struct {
        int cause;
        const char *text;
    } causes[] = {
        {EAGAIN, N_("git has locked it; if no git is running, remove the file that ends in .lock")},
        {EILSEQ, N_("the real file is not valid configuration, or is beyond the limits")},
        {EBADMSG, N_("the sandbox's copy is not valid configuration, or is beyond the limits")},
        {ESTALE, N_("it has changed since it was shown")},
    };
    for (size_t i = 0; i < COUNT(causes); i++)
        if (causes[i].cause == cause)
            return _(causes[i].text);
    return translate_errno(cause);
}

static int open_in_use(const char *store)
{
    autofree char *path = path_join(store, IN_USE);
    return open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
}

/* Each real file has a byte of that file, on which its sandboxes hold a shared lock. */
static bool lock_use(int in_use, const char *path, int command, short type)
{
    const struct flock range = {
        .l_type = type, .l_start = (off_t)(text_hash(path) % INT_MAX), .l_len = 1};
    return fcntl(in_use, command, &range) == 0;
}

/* The user may have blocked the file since an earlier start, for a token in it. */
static void withdraw_copy(GitStore *store, const Scope *scope, const char *path)
{
    autofree char *location = git_copy_location(store->path, path);
    autocopy copy = {0};
    if (access(location, F_OK) == 0 && scope_decide(scope, path).zone == ZONE_BLOCKED &&
        git_copy_open(store, path, &copy))
        free(git_copy_put_aside(&copy));
}

static bool prepare_copy(GitStore *store, const Scope *scope, const char *path, Error *error)
{
    autocopy copy = {0};
    autokeys inside_only = {0};
    if (!git_copy_open(store, path, &copy))
        return true;
    if (is_worktree_file(path) && !scope->restricts_missing)
        close_descriptor(&(int){
            openat(copy.folder, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)});
    const bool in_step = git_copy_kind(path)->sync(&copy, GIT_SYNC_START, &inside_only);
    /* Where there is a copy to work with, the supervisor tries again, and tells. */
    if ((in_step || copy.base != NULL) && git_copy_save(&copy))
        return true;
    autofree char *shown = path_abbreviate(path, scope->home);
    return fail(error, _("cannot copy %s for the sandbox: %s"), shown, git_copy_explain(errno));
}

bool git_copies_prepare(const Scope *scope, const char *store_path, Error *error)
{
    AUTO(git_copies_free) GitCopies copies = git_copies_list(scope);
    autofree char *config = path_join(store_path, GIT_STORE_CONFIG);
    bool has_repository = false;
    EACH(rule, &scope->rules)
        has_repository |= rule->purpose == PURPOSE_GIT_CONFIG;
    if (scope->read_only_mode || (copies.count == 0 && !has_repository))
        return true;
    /* It stays open until git_copies_release(), because closing it would end the locks. */
    const int in_use = open_in_use(store_path);
    EACH(copied, &copies)
        if (!git_copy_is_of_hooks(copied->path))
            lock_use(in_use, copied->path, F_SETLKW, F_RDLCK);
    autostore store = {0};
    if (!git_store_open(store_path, &store))
        return fail(error, _("cannot create %s: %s"), config, translate_errno(errno));
    EACH(rule, &scope->rules) {
        if (rule->purpose != PURPOSE_GIT_CONFIG || rule->kept_in != NULL ||
            rule->file_id.kind != KIND_FILE)
            continue;
        lock_use(in_use, rule->path, F_SETLKW, F_RDLCK);
        withdraw_copy(&store, scope, rule->path);
    }
    EACH(copied, &copies)
        if (!prepare_copy(&store, scope, copied->path, error))
            return false;
    return true;
}

/* After a move from outside, another project may be at the grant's path. It was never granted. */
static bool is_still_granted(const GitCopied *copied)
{
    struct stat status;
    return lstat(copied->grant, &status) == 0 &&
           (copied->grant_id.inode == 0 || (status.st_ino == copied->grant_id.inode &&
                                            (uint64_t)status.st_dev == copied->grant_id.device));
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

static List find_unnamed(GitCopy *copy, const GitKeys *inside_only)
{
    autolist before = copy->named;
    List unnamed = {0};
    copy->named = (List){0};
    EACH(key, inside_only) {
        char *hash = xasprintf("%" PRIx64, text_hash(key->name));
        if (before.count == 0 ||
            bsearch(&hash, before.items, before.count, sizeof hash, compare_texts) == NULL)
            list_add(&unnamed, key->name);
        list_take(&copy->named, hash);
    }
    list_sort(&copy->named);
    return unnamed;
}

static void sync_copy(GitStore *store, const char *path, GitReport *report)
{
    autocopy copy = {0};
    autokeys inside_only = {0};
    if (!git_copy_open(store, path, &copy))
        return;
    GitNews news = {
        .error = git_copy_kind(path)->sync(&copy, GIT_SYNC_RUNNING, &inside_only) ? 0 : errno};
    if (news.error == 0)
        news.inside_only = find_unnamed(&copy, &inside_only);
    news.sentences = copy.untold;
    copy.untold = (List){0};
    if (!git_copy_save(&copy))
        news.error = errno;
    if (news.error == 0 && news.sentences.count == 0 && news.inside_only.count == 0)
        return;
    news.path = xstrdup(path);
    PUSH(report, news);
}

void git_copies_sync(const GitCopies *copies, const char *store_path, GitReport *report)
{
    autostore store = {0};
    if (copies->count > 0 && !git_store_open(store_path, &store)) {
        const int cause = errno;
        PUSH(report, (GitNews){xstrdup(copies->items->path), .error = cause});
        return;
    }
    EACH(copied, copies)
        if (is_still_granted(copied))
            sync_copy(&store, copied->path, report);
}

void git_copies_remember(const char *store)
{
    autoclose int top = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    autoclose int copies = folder_open(top, GIT_STORE_CONFIG);
    autoclose int bases = folder_open(top, GIT_STORE_BASES);
    autolist names = folder_list_open(copies, MAX_COPIES);
    EACH(name, &names)
        if (strchr(*name, '.') == NULL && faccessat(bases, *name, F_OK, 0) == 0)
            config_file_remember(copies, bases, *name);
}

void git_report_free(GitReport *report)
{
    EACH(news, report) {
        free(news->path);
        list_free(&news->sentences);
        list_free(&news->inside_only);
    }
    free(report->items);
    *report = (GitReport){0};
}

void git_copies_release(const GitCopies *copies, const char *store_path)
{
    autostore store = {0};
    if (copies->count == 0 || !git_store_open(store_path, &store))
        return;
    /* Closing any descriptor of a file ends all the locks that the process has on it. */
    close_descriptor(&(int){open_in_use(store_path)});
    autoclose int in_use = open_in_use(store_path);
    EACH(copied, copies) {
        autocopy copy = {0};
        if (!git_copy_is_of_hooks(copied->path) && is_still_granted(copied) &&
            lock_use(in_use, copied->path, F_SETLK, F_WRLCK) &&
            git_copy_open(&store, copied->path, &copy))
            git_config_copy_finish(&copy);
    }
}
