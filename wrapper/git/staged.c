#include "wrapper/git/staged.h"

#include <dirent.h>
#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/judge.h"
#include "wrapper/git/search.h"
#include "wrapper/machine/resolve.h"

enum {
    MAX_FOLDERS = 32768,
    MAX_DEPTH = 64,
    MAX_HOOK_BYTES = 1 << 20,
    /* The search of the work tree takes a small part of the time for which the sandbox has run. */
    MIN_SEARCHED_NAMES = 1000,
    SEARCHED_NAMES_PER_MILLISECOND = 50,
    MAX_SEARCHED_NAMES = 1000000
};

/* The clock from which the kernel stamps files. */
#ifdef CLOCK_REALTIME_COARSE
#define FILE_CLOCK CLOCK_REALTIME_COARSE
#else
#define FILE_CLOCK CLOCK_REALTIME
#endif

typedef struct {
    Staged *staged;
    const Scope *scope;
    const char *location;
    List *repositories; /* NULL at the start, when all that is found is accepted */
    bool is_last;
    bool is_searching; /* the start has not seen these folders, so a file's time says whose it is */
    Set work_trees;    /* these three: that have been visited */
    Set git_folders;
    Set remotes;
    Set harmless; /* git folders; each worktree leads to the main one again */
    size_t folders;
} Scan;

static void visit_work_tree(Scan *scan, const char *spelled, int depth);
static bool visit_git_folder(Scan *scan, const char *folder, const char *work_tree, int depth);

/* The path that the scope has for `path`, if the work tree has been moved since. */
static char *as_in_scope(const Scan *scan, const char *path)
{
    return path_below(path, scan->location)
               ? path_join(scan->staged->root, path_rest(path, scan->location))
               : xstrdup(path);
}

/* The work tree has been writable, also if it has been revoked since. */
static bool is_writable(const Scan *scan, const char *now)
{
    autofree char *path = as_in_scope(scan, now);
    EACH(detached, &scan->staged->detached)
        if (path_within(path, *detached))
            return true;
    if (!path_within(now, scan->location)) {
        const Verdict verdict = scope_decide(scan->scope, path);
        return zone_is_writable(verdict_once_present(verdict)) ||
               (verdict.rule != NULL && verdict.rule->purpose == PURPOSE_REVOKED);
    }
    autorules matches = scope_matches(scan->scope, path);
    EACH(rule, &matches)
        if ((*rule)->zone == ZONE_PROTECTED && path_below((*rule)->path, scan->staged->root))
            return false;
    return !links_have(&scan->scope->links, &(Link){path, .pinned = true});
}

/* Every protected git folder has a rule for this name, whether the file exists or not. */
static bool is_protected(const Scan *scan, const char *git_folder)
{
    autofree char *path = path_join(git_folder, "commondir");
    return !is_writable(scan, path);
}

static bool is_watched(const Scan *scan, const char *now)
{
    autofree char *path = as_in_scope(scan, now);
    autopositions around = index_around(&scan->scope->watches.index, path);
    EACH(at, &around) {
        const Watch *watch = &scan->scope->watches.items[*at];
        if ((watch->kind == WATCH_FILE || watch->kind == WATCH_GIT_OPERATION) &&
            path_within(path, watch->path))
            return true;
    }
    return false;
}

static char *stamp_of(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 ? file_stamp(&status) : xasprintf("%d", errno);
}

static bool is_older_than_sandbox(const Scan *scan, const char *path)
{
    struct stat status;
    if (lstat(path, &status) != 0)
        return false;
#ifdef __APPLE__
    const struct timespec changed = status.st_ctimespec;
#else
    const struct timespec changed = status.st_ctim;
#endif
    const struct timespec started = scan->staged->started;
    /* Some file systems count in steps of up to two seconds. */
    return changed.tv_nsec == 0               ? changed.tv_sec + 2 < started.tv_sec
           : changed.tv_sec == started.tv_sec ? changed.tv_nsec < started.tv_nsec
                                              : changed.tv_sec < started.tv_sec;
}

/* False if the file is the user's own, or if git has removed it since the scan came upon it. */
static bool report(Scan *scan, const char *path)
{
    if (git_is_absent(path))
        return false;
    autofree char *stamp = stamp_of(path);
    autofree char *name = as_in_scope(scan, path);
    autofree char *entry = xasprintf("%s %s", stamp, name);
    if (scan->repositories == NULL)
        set_add(&scan->staged->accepted, entry);
    if (scan->repositories == NULL || set_has(&scan->staged->accepted, entry) ||
        (scan->is_searching && is_older_than_sandbox(scan, path)))
        return false;
    list_add(scan->repositories, path);
    return true;
}

static const KnownPointer *pointer_at_start(const Scan *scan, const char *path)
{
    const Staged *staged = scan->staged;
    EACH_FOUND(at, &staged->pointers.index, path)
        if (text_equal(staged->pointers.items[at].path, path))
            return &staged->pointers.items[at];
    return NULL;
}

static bool is_unchanged(const Scan *scan, const char *path)
{
    const KnownPointer *known = pointer_at_start(scan, path);
    autofree char *text = known ? git_read_plain(path, PATH_MAX) : NULL;
    return text != NULL && text_equal(text, known->text);
}

static void put_back(Scan *scan, const char *path)
{
    const KnownPointer *known = pointer_at_start(scan, path);
    if (known != NULL && !is_unchanged(scan, path) && !beneath_replace(path, known->text))
        report(scan, path);
}

/* Visits the git folder that a pointer file names. True if anything was reported for that. */
static bool follow(Scan *scan, const char *folder, const char *name, const char *work_tree,
                   int depth)
{
    autofree char *path = path_join(folder, name);
    autofree char *named = git_read_pointer(folder, name);
    const bool is_new = scan->repositories == NULL && pointer_at_start(scan, path) == NULL;
    char *text = is_new ? git_read_plain(path, PATH_MAX) : NULL;
    if (text != NULL) {
        PUSH(&scan->staged->pointers, (KnownPointer){xstrdup(path), text});
        index_add(&scan->staged->pointers.index, path);
    }
    autoresolved target = resolve_path(named ? named : path);
    const bool may_be_forged = text == NULL && is_writable(scan, path) && !is_unchanged(scan, path);
    /* A link may lead elsewhere for git than for us, as through /proc/self. */
    bool is_unclear = named == NULL || !is_writable(scan, target.real);
    EACH(link, &target.links)
        is_unclear |= path_within(link->path, "/proc") || path_within(link->path, "/dev");
    if (may_be_forged && is_unclear)
        return report(scan, path);
    /* A new pointer can bring a git folder into use that is older than the sandbox. */
    const bool was_searching = scan->is_searching;
    scan->is_searching = was_searching && is_older_than_sandbox(scan, path);
    const bool reported =
        is_writable(scan, target.real) && visit_git_folder(scan, target.real, work_tree, depth + 1);
    scan->is_searching = was_searching;
    return reported;
}

static bool has_links_at_start(const Scan *scan, const char *work_tree)
{
    const Watches *watches = &scan->scope->watches;
    EACH_FOUND(at, &watches->index, work_tree ? work_tree : "")
        if (watches->items[at].kind == WATCH_SUPERPROJECT &&
            text_equal(watches->items[at].path, work_tree))
            return true;
    return false;
}

static KnownIndex *find_index(Staged *staged, const char *git_folder)
{
    EACH_FOUND(at, &staged->indexes.index, git_folder)
        if (text_equal(staged->indexes.items[at].git_folder, git_folder))
            return &staged->indexes.items[at];
    index_add(&staged->indexes.index, git_folder);
    PUSH(&staged->indexes, (KnownIndex){.git_folder = xstrdup(git_folder)});
    return &staged->indexes.items[staged->indexes.count - 1];
}

/* An index is read only when it has changed, or if the survey has found gitlinks in it. */
static List read_links(Scan *scan, const char *git_folder, const char *work_tree)
{
    autofree char *path = path_join(git_folder, "index");
    autofree char *name = as_in_scope(scan, git_folder);
    autofree char *stamp = stamp_of(path);
    KnownIndex *index = find_index(scan->staged, name);
    struct stat status;
    const bool is_link = lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
    const bool has_changed =
        scan->repositories != NULL && !(scan->is_searching && is_older_than_sandbox(scan, path)) &&
        (is_link || !text_equal(stamp, index->stamp) || (scan->is_last && index->is_touched));
    if (has_changed || (scan->repositories == NULL && has_links_at_start(scan, work_tree))) {
        list_free(&index->links);
        if (!git_read_links(git_folder, &index->links) && has_changed)
            list_add(scan->repositories, path);
    }
    index->is_touched |= has_changed;
    free(index->stamp);
    index->stamp = steal(&stamp);
    List links = {0};
    list_extend(&links, &index->links);
    return links;
}

static void visit_links(Scan *scan, const char *git_folder, const char *work_tree, int depth)
{
    autolist links = read_links(scan, git_folder, work_tree);
    for (size_t i = 0; work_tree != NULL && i < links.count; i++) {
        autofree char *path = path_join(work_tree, links.items[i]);
        visit_work_tree(scan, path, depth + 1);
    }
}

/* The names in a folder that git searches. One that we cannot search as well is reported. */
static List names_in(Scan *scan, const char *folder, int depth)
{
    struct stat status;
    /* A link that imitates our lock leads to a name beside it, which is visited as well. */
    if (lstat(folder, &status) != 0 || S_ISREG(status.st_mode) ||
        (S_ISLNK(status.st_mode) && beneath_was_our_lock(folder)) || !is_writable(scan, folder) ||
        ++scan->folders > MAX_FOLDERS)
        return (List){0};
    if (S_ISDIR(status.st_mode) && access(folder, R_OK | X_OK) == 0 && depth <= MAX_DEPTH &&
        scan->folders < MAX_FOLDERS)
        return folder_list(folder, DT_UNKNOWN);
    report(scan, folder);
    return (List){0};
}

/* A submodule's name may have slashes, so its git folder lies at any depth. */
static void visit_modules(Scan *scan, const char *folder, int depth)
{
    autolist names = names_in(scan, folder, depth);
    const bool is_git_folder = names.count > 0 && git_folder_has(folder, "HEAD");
    if (is_git_folder || list_has(&names, "config"))
        visit_git_folder(scan, folder, NULL, depth + 1);
    EACH(name, &names) {
        autofree char *child = path_join(folder, *name);
        if (!is_git_folder || !(git_is_content_folder(*name) || text_equal(*name, "modules")))
            visit_modules(scan, child, depth + 1);
    }
}

static void visit_worktrees(Scan *scan, const char *folder, int depth)
{
    autolist names = names_in(scan, folder, depth);
    EACH(name, &names) {
        autofree char *entry = path_join(folder, *name);
        autolist files = names_in(scan, entry, depth + 1);
        autofree char *dot_git = git_read_pointer(entry, "gitdir");
        autofree char *work_tree = dot_git ? path_parent(dot_git) : NULL;
        if (work_tree != NULL)
            visit_work_tree(scan, work_tree, depth + 1);
        if (files.count > 0)
            visit_git_folder(scan, entry, NULL, depth + 1);
    }
}

/* git writes the work tree's files wherever a link on the way leads. */
static void judge_work_tree(Scan *scan, const char *folder, const char *value, List *suspects,
                            int depth)
{
    autofree char *path = path_join(folder, value);
    autoresolved target = resolve_path(path);
    autofree char *with_slash = xasprintf("%s/", target.real);
    const char *config = git_folder_has(folder, "config") ? "config" : "config.worktree";
    EACH(link, &target.links)
        list_add(suspects, link->path);
    if (target.links.count > 0 || !is_writable(scan, target.real) ||
        strcasestr(with_slash, "/.git/"))
        list_take(suspects, path_join(folder, config));
    else if (!is_protected(scan, folder))
        visit_links(scan, folder, target.real, depth);
}

/* A relative path starts in the work tree, or in a bare repository. git tries some endings. */
static void visit_remote(Scan *scan, const char *folder, const char *url, int depth)
{
    static const char *const endings[] = {"", "/.git", ".git", ".git/.git"};
    autofree char *parent = path_parent(folder);
    for (size_t i = 0; i < COUNT(endings); i++) {
        autofree char *name = xasprintf("%s%s", url, endings[i]);
        autofree char *path = path_join(text_ends(folder, "/.git") ? parent : folder, name);
        autofree char *real = git_folder_has(path, "HEAD") ? file_real_path(path) : NULL;
        if (real != NULL && !text_equal(real, folder) && is_writable(scan, real) &&
            set_add(&scan->remotes, real))
            visit_git_folder(scan, real, NULL, depth + 1);
    }
}

static bool judge(Scan *scan, const char *folder, int depth)
{
    AUTO(git_verdict_free)
    GitVerdict verdict = git_judge_folder(folder, is_protected(scan, folder));
    EACH(value, &verdict.work_trees)
        judge_work_tree(scan, folder, *value, &verdict.suspects, depth);
    EACH(url, &verdict.remotes)
        visit_remote(scan, folder, *url, depth);
    bool reported = false;
    EACH(path, &verdict.suspects)
        if (is_writable(scan, *path) && !is_watched(scan, *path))
            reported |= report(scan, *path);
    return reported;
}

/* Old files may have been made into a repository only now, by moving these beside them. */
static bool is_old_git_folder(const Scan *scan, const char *folder)
{
    autofree char *refs = path_join(folder, "refs");
    autofree char *hooks = path_join(folder, "hooks");
    return (git_is_absent(refs) || is_older_than_sandbox(scan, refs)) &&
           (git_is_absent(hooks) || is_older_than_sandbox(scan, hooks));
}

static bool judge_with_common_folder(Scan *scan, const char *folder, int depth)
{
    const bool was_searching = scan->is_searching;
    scan->is_searching = was_searching && is_old_git_folder(scan, folder);
    bool reported = judge(scan, folder, depth);
    scan->is_searching = was_searching;
    autofree char *pointer = path_join(folder, "commondir");
    if (!git_is_absent(pointer))
        reported |= follow(scan, folder, "commondir", NULL, depth);
    if (reported)
        put_back(scan, pointer);
    /* A search spares old files, which a new pointer can still bring into use. */
    else if (!was_searching)
        set_add(&scan->harmless, folder);
    return reported;
}

/* `work_tree` may be NULL. True if git would run code from this git folder itself. */
static bool visit_git_folder(Scan *scan, const char *folder, const char *work_tree, int depth)
{
    if (depth > MAX_DEPTH)
        return report(scan, folder);
    const bool is_known = set_has(&scan->harmless, folder);
    if (is_known && work_tree == NULL)
        return false;
    const bool reported = !is_known && judge_with_common_folder(scan, folder, depth);
    visit_links(scan, folder, work_tree, depth);
    if (scan->git_folders.list.count == MAX_FOLDERS)
        return report(scan, scan->location);
    if (set_add(&scan->git_folders, folder)) {
        autofree char *worktrees = path_join(folder, "worktrees");
        autofree char *modules = path_join(folder, "modules");
        visit_worktrees(scan, worktrees, depth);
        visit_modules(scan, modules, depth);
    }
    return reported;
}

/* A relative core.hooksPath holds in a new work tree too. Copies of the watched hooks are fine. */
static void compare_hooks(Scan *scan, const char *work_tree, const char *hooks_path)
{
    autofree char *spelled = path_join(work_tree, hooks_path);
    autofree char *folder = path_clean(spelled);
    autolist names = is_watched(scan, folder) ? (List){0} : names_in(scan, folder, 0);
    EACH(name, &names) {
        autofree char *path = path_join(folder, *name);
        autofree char *original = xasprintf("%s/%s/%s", scan->location, hooks_path, *name);
        autofree char *text = git_read_plain(path, MAX_HOOK_BYTES);
        autofree char *expected = git_read_plain(original, MAX_HOOK_BYTES);
        if (strchr(*name, '.') == NULL && (text == NULL || !text_equal(text, expected)))
            report(scan, path);
    }
}

static void visit_work_tree(Scan *scan, const char *spelled, int depth)
{
    autofree char *path = git_folder_has(spelled, ".git") ? file_real_path(spelled) : NULL;
    if (path == NULL || scan->work_trees.list.count > MAX_FOLDERS ||
        !set_add(&scan->work_trees, path))
        return;
    autofree char *dot_git = path_join(path, ".git");
    struct stat status;
    if (scan->work_trees.list.count > MAX_FOLDERS)
        report(scan, scan->location);
    else if (!is_writable(scan, path) && !is_writable(scan, dot_git))
        return;
    else if (lstat(dot_git, &status) == 0 && S_ISDIR(status.st_mode))
        visit_git_folder(scan, dot_git, path, depth);
    else if (follow(scan, path, ".git", path, depth))
        put_back(scan, dot_git);
    EACH(hooks_path, &scan->staged->hooks_paths)
        compare_hooks(scan, path, *hooks_path);
}

static size_t search_budget(const Staged *staged)
{
    struct timespec now;
    clock_gettime(FILE_CLOCK, &now);
    const int64_t milliseconds = (int64_t)(now.tv_sec - staged->started.tv_sec) * 1000 +
                                 (now.tv_nsec - staged->started.tv_nsec) / 1000000;
    return (size_t)MIN(MIN_SEARCHED_NAMES + MAX(milliseconds, 0) * SEARCHED_NAMES_PER_MILLISECOND,
                       MAX_SEARCHED_NAMES);
}

static void visit_found(void *context, GitFound found, const char *path)
{
    Scan *scan = context;
    if (found == GIT_FOUND_WORK_TREE)
        visit_work_tree(scan, path, 0);
    else if (found == GIT_FOUND_GIT_FOLDER)
        visit_git_folder(scan, path, NULL, 0);
    else
        report(scan, path);
}

static bool is_grant(const Scope *scope, const char *path)
{
    autorules matches = scope_matches(scope, path);
    EACH(rule, &matches)
        if (text_equal((*rule)->path, path) &&
            ((*rule)->zone == ZONE_WRITABLE || (*rule)->purpose == PURPOSE_REVOKED))
            return true;
    return false;
}

static void run(Scan scan)
{
    visit_work_tree(&scan, scan.location, 0);
    if (scan.is_last && is_grant(scan.scope, scan.staged->root)) {
        scan.is_searching = true;
        git_search(scan.location, search_budget(scan.staged), visit_found, &scan);
    }
    set_free(&scan.work_trees);
    set_free(&scan.remotes);
    set_free(&scan.harmless);
    set_free(&scan.git_folders);
}

Staged staged_open(const Scope *scope, const Watch *watch)
{
    Staged staged = {.root = watch->path};
    list_extend(&staged.hooks_paths, &watch->hooks_paths);
    clock_gettime(FILE_CLOCK, &staged.started);
    run((Scan){&staged, scope, .location = staged.root});
    return staged;
}

void staged_scan(Staged *staged, const Scope *scope, const char *location, bool is_last,
                 List *repositories)
{
    run((Scan){staged, scope, location, repositories, .is_last = is_last});
}

void staged_close(Staged *staged)
{
    list_free(&staged->hooks_paths);
    set_free(&staged->accepted);
    list_free(&staged->detached);
    EACH(index, &staged->indexes) {
        free(index->git_folder);
        free(index->stamp);
        list_free(&index->links);
    }
    free(staged->indexes.items);
    index_free(&staged->indexes.index);
    EACH(pointer, &staged->pointers) {
        free(pointer->path);
        free(pointer->text);
    }
    free(staged->pointers.items);
    index_free(&staged->pointers.index);
}
