#include "wrapper/git/repository.h"

#include <dirent.h>
#include <pwd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/index.h"
#include "wrapper/git/named.h"
#include "wrapper/git/operation.h"
#include "wrapper/git/worktree.h"
#include "wrapper/machine/candidates.h"
#include "wrapper/machine/resolve.h"

enum {
    MAX_CONFIG_FILES = 8192,
    MAX_FOLDERS = 16384,
    MAX_FOLDERS_IN_PROFILE = 512, /* Seatbelt has no room for the rules of more */
    MAX_WORK_TREES = 4096,
    MAX_HOOKS = 256,
    MAX_INDEX_BYTES = 1 << 30, /* of all together */
    MAX_DEPTH = 32
};

static const char *const includes[] = {"include.path=", "includeif.path=", NULL};
static const char *const system_configs[] = {"/etc/gitconfig", "/usr/local/etc/gitconfig",
                                             "/opt/homebrew/etc/gitconfig"};

typedef struct {
    const Survey *survey;
    Facts *facts;
    const char *root; /* of the outermost work tree; NULL for the user's own configuration */
    Set read;         /* configuration files */
    List hooks_paths; /* every value of core.hooksPath so far */
    Set git_folders;  /* real: those that are protected */
    List whole;       /* folders that are protected with all that is in them */
    Set work_trees;   /* real */
    size_t configs;
    size_t folders;
    off_t index_bytes;
    bool obeys_worktree_files; /* in the git folder that was read last */
} Reader;

static void reader_free(Reader *reader)
{
    set_free(&reader->read);
    list_free(&reader->hooks_paths);
    set_free(&reader->git_folders);
    list_free(&reader->whole);
    set_free(&reader->work_trees);
}

static const char *value_of(const char *setting, const char *const *names)
{
    for (; *names != NULL; names++)
        if (text_starts(setting, *names))
            return setting + strlen(*names);
    return NULL;
}

/* Expands the beginnings that a path may have in git's configuration. It may stay relative. */
static char *expand(const Machine *machine, const char *value)
{
    value += text_starts(value, ":(optional)") ? strlen(":(optional)") : 0;
    if (text_starts(value, "%(prefix)/"))
        return xasprintf("%s%s", value[strlen("%(prefix)/")] == '/' ? "" : "/usr/",
                         value + strlen("%(prefix)/"));
    if (*value != '~')
        return xstrdup(value);
    autofree char *user = xstrndup(value + 1, strcspn(value + 1, "/"));
    struct passwd account;
    struct passwd *found = NULL;
    char space[4096];
    if (*user != '\0')
        getpwnam_r(user, &account, space, sizeof space, &found);
    const char *home = *user == '\0' ? machine->home : found ? found->pw_dir : "/nonexistent";
    return xasprintf("%s%s", home, value + 1 + strlen(user));
}

static Candidate *protect(const Reader *reader, const char *folder, const char *name,
                          Purpose purpose)
{
    autofree char *path = path_join(folder, name);
    return candidates_add(reader->facts, path,
                          (Candidate){.zone = ZONE_PROTECTED, .purpose = purpose});
}

/* What a repository names in its own work tree is tracked, and is readable anyway. */
static void show(const Reader *reader, const char *path, NamedBy named_by)
{
    autofree char *clean = path_clean(path);
    if (reader->root == NULL)
        protect(reader, "/", path, PURPOSE_GIT);
    if (reader->root == NULL || !path_within(clean, reader->root))
        git_show_named(reader->facts, path, named_by);
}

/* Hooks in the work tree are tracked: protected, they would break `git checkout`. */
static void protect_or_watch(const Reader *reader, const char *path)
{
    autofree char *clean = path_clean(path);
    if (!path_within(clean, reader->root) || strstr(clean + strlen(reader->root), "/.git/") != NULL)
        protect(reader, "/", path, PURPOSE_GIT);
    else
        watches_add(&reader->facts->watches, clean, WATCH_FILE);
}

/* A hook is often a link to a script in the work tree. */
static void protect_hook_targets(const Reader *reader, const char *hooks)
{
    autolist names = folder_list(hooks, DT_LNK);
    for (size_t i = 0; i < names.count && i < MAX_HOOKS; i++) {
        autofree char *hook = path_join(hooks, names.items[i]);
        autoresolved target = resolve_path(hook);
        EACH(link, &target.links)
            if (path_within(link->path, reader->root) && strstr(link->path, "/.git/") == NULL)
                watches_add(&reader->facts->watches, link->path, WATCH_FILE);
        protect_or_watch(reader, target.real);
    }
}

static void protect_hooks_path(const Reader *reader, const char *work_tree, const char *value)
{
    autofree char *path = path_join(work_tree, value);
    protect_or_watch(reader, path);
    protect_hook_targets(reader, path);
}

/* Every include counts, whatever its condition. */
static void add_config(Reader *reader, const char *path, NamedBy named_by)
{
    if (++reader->configs == MAX_CONFIG_FILES)
        candidate_mark_unexamined(
            protect(reader, reader->root ? reader->root : "/", ".git/config", PURPOSE_GIT), EFBIG);
    if (reader->configs >= MAX_CONFIG_FILES)
        return;
    if (reader->root == NULL || named_by.file != NULL)
        show(reader, path, named_by);
    if (reader->root != NULL && !config_has(reader->survey->config, KEY_TRAITS, TRAIT_GIT_CONFIG))
        protect(reader, "/", path, PURPOSE_GIT_CONFIG);
    autofree char *real = file_real_path(path);
    if (real == NULL || !set_add(&reader->read, real))
        return;
    struct stat status;
    if (stat(real, &status) == 0 && status.st_size > GIT_MAX_CONFIG_BYTES)
        candidate_mark_unexamined(protect(reader, "/", path, PURPOSE_GIT), EFBIG);

    autofree char *folder = path_parent(path);
    autolist settings = git_read_settings(path);
    const NamedBy by_this = {real, named_by.first ? named_by.first : reader->root ? path : real};
    reader->obeys_worktree_files |= list_value(&settings, "extensions.worktreeconfig") != NULL;
    EACH(setting, &settings) {
        const char *included = value_of(*setting, includes);
        const char *named = git_named_file(*setting);
        autofree char *value =
            included || named ? expand(reader->survey->machine, included ? included : named) : NULL;
        if (value == NULL || *value == '\0')
            continue;
        autofree char *target = path_join(folder, value);
        if (included != NULL)
            add_config(reader, target, by_this);
        else if (*value == '/')
            show(reader, target, by_this);
        if (text_starts(*setting, "core.hookspath=") && (reader->root != NULL || *value != '/'))
            list_add_new(&reader->hooks_paths, value);
    }
}

static void add_user_config(Reader *reader)
{
    const Survey *survey = reader->survey;
    const char *chosen = list_value(survey->environment, "GIT_CONFIG_GLOBAL");
    const char *config_home = list_value(&survey->machine->path_variables, "XDG_CONFIG_HOME");
    autofree char *classic = path_join(survey->machine->home, ".gitconfig");
    autofree char *modern = path_join(config_home, "git/config");
    autofree char *ignore = path_join(config_home, "git/ignore");
    autofree char *attributes = path_join(config_home, "git/attributes");
    for (size_t i = 0; i < COUNT(system_configs); i++)
        if (access(system_configs[i], F_OK) == 0)
            add_config(reader, system_configs[i], (NamedBy){0});
    add_config(reader, chosen && *chosen == '/' ? chosen : classic, (NamedBy){0});
    add_config(reader, modern, (NamedBy){0});
    show(reader, ignore, (NamedBy){0});
    show(reader, attributes, (NamedBy){0});
}

/* A missing hooks folder is created so that it can be protected. git does not show it. */
static void protect_hooks(const Reader *reader, const char *git_folder)
{
    Candidate *hooks = protect(reader, git_folder, "hooks", PURPOSE_GIT);
    if (hooks->path.error == ENOENT && hooks->path.links.count == 0 &&
        !reader->survey->read_only_mode && access(git_folder, W_OK) == 0)
        candidate_mark_to_create(hooks);
    autofree char *folder = xstrdup(hooks->path.real);
    protect_hook_targets(reader, folder);
}

static void protect_submodules(Reader *reader, const char *folder, bool is_git_folder, int depth);

static void watch_git_file(const Reader *reader, const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    watches_add(&reader->facts->watches, path, WATCH_GIT_FILE);
}

/* A protected path keeps the folders above it from being deleted, even while it is missing. */
static void protect_worktree_entry(Reader *reader, const char *git_folder, bool stays, int depth)
{
    autofree char *config = path_join(git_folder, "config.worktree");
    autofree char *modules = path_join(git_folder, "modules");
    if (stays)
        protect(reader, git_folder, "commondir", PURPOSE_GIT);
    else
        watch_git_file(reader, git_folder, "commondir");
    if (!git_is_absent(config) ||
        (stays && (reader->obeys_worktree_files || reader->survey->backend->by_name)))
        add_config(reader, config, (NamedBy){0});
    else if (depth == 0)
        watch_git_file(reader, git_folder, "config.worktree");
    protect_submodules(reader, modules, false, depth + 1);
    git_watch_operations(&reader->facts->watches, git_folder);
}

/* A folder that cannot be searched to its end is protected whole. */
static List subfolders(Reader *reader, const char *folder, int depth)
{
    List names = folder_list(folder, DT_DIR);
    reader->folders += names.count;
    if (depth > MAX_DEPTH ||
        reader->folders >
            (reader->survey->backend->by_name ? MAX_FOLDERS_IN_PROFILE : MAX_FOLDERS) ||
        (access(folder, R_OK | X_OK) != 0 && errno == EACCES)) {
        protect(reader, folder, "", PURPOSE_GIT);
        list_add(&reader->whole, folder);
        list_free(&names);
    }
    return names;
}

static void add_work_tree(Reader *reader, const char *path)
{
    autofree char *root = file_real_path(path);
    if (root != NULL && path_below(root, reader->root))
        set_add(&reader->work_trees, root);
    else if (root != NULL)
        watch_git_file(reader, root, ".git");
}

/* Whether the sandbox works in this work tree. Any other linked worktree can be removed. */
static bool holds_workspace(const Reader *reader, const char *path)
{
    autofree char *root = file_real_path(path);
    const char *workspace = reader->survey->real_workspace;
    return root != NULL && workspace != NULL && path_within(workspace, root);
}

static void protect_git_folder(Reader *reader, const char *git_folder, int depth)
{
    EACH(folder, &reader->whole)
        if (path_within(git_folder, *folder))
            return;
    if (!set_add(&reader->git_folders, git_folder))
        return;
    autofree char *config = path_join(git_folder, "config");
    reader->obeys_worktree_files = false;
    add_config(reader, config, (NamedBy){0});
    protect_hooks(reader, git_folder);
    git_show_alternates(reader->facts, git_folder);
    protect_worktree_entry(reader, git_folder, true, depth);

    autofree char *worktrees = path_join(git_folder, "worktrees");
    autolist names = subfolders(reader, worktrees, depth);
    EACH(name, &names) {
        autofree char *entry = path_join(worktrees, *name);
        autofree char *pointer = git_read_pointer(entry, "gitdir");
        autofree char *root = pointer && text_ends(pointer, "/.git") ? path_parent(pointer) : NULL;
        const bool stays = root != NULL && holds_workspace(reader, root);
        if (stays)
            protect(reader, entry, "gitdir", PURPOSE_GIT);
        if (root != NULL)
            add_work_tree(reader, root);
        protect_worktree_entry(reader, entry, stays, depth);
    }
}

/* A submodule's name may have slashes, so its git folder lies at any depth. */
static void protect_submodules(Reader *reader, const char *folder, bool is_git_folder, int depth)
{
    autolist names = subfolders(reader, folder, depth);
    EACH(name, &names) {
        autofree char *child = path_join(folder, *name);
        autolist settings = git_read_config(child);
        const char *work_tree = list_value(&settings, "core.worktree");
        if (settings.count > 0)
            protect_git_folder(reader, child, depth + 1);
        if (work_tree != NULL) {
            autofree char *path = path_join(child, work_tree);
            add_work_tree(reader, path);
        }
        if (!is_git_folder || !(git_is_content_folder(*name) || text_equal(*name, "modules")))
            protect_submodules(reader, child, settings.count > 0, depth + 1);
    }
}

static void protect_if_repository(Reader *reader, const char *folder)
{
    autofree char *common = git_read_pointer(folder, "commondir");
    const char *const candidates[] = {folder, common};
    for (size_t i = 0; i < COUNT(candidates) && candidates[i] != NULL; i++) {
        autolist settings = git_read_config(candidates[i]);
        autofree char *real = settings.count > 0 ? file_real_path(candidates[i]) : NULL;
        if (real != NULL && list_value(&settings, "core.repositoryformatversion") != NULL)
            protect_git_folder(reader, real, 0);
    }
}

/* `git status` visits each repository that the index names, and obeys its configuration. */
static void add_nested_work_trees(Reader *reader, const char *root)
{
    autofree char *git_folder = git_folder_of(root);
    autolist links = {0};
    autofree char *index = path_join(git_folder, "index");
    struct stat status;
    reader->index_bytes += stat(index, &status) == 0 ? MIN(status.st_size, MAX_INDEX_BYTES) : 0;
    if (reader->index_bytes <= MAX_INDEX_BYTES)
        git_read_links(git_folder, &links);
    if (reader->index_bytes > MAX_INDEX_BYTES || links.count >= GIT_INDEX_MAX_LINKS ||
        reader->work_trees.list.count > MAX_WORK_TREES) {
        candidate_mark_unexamined(protect(reader, git_folder, "index", PURPOSE_GIT), EFBIG);
        return;
    }
    if (links.count > 0)
        watches_add(&reader->facts->watches, root, WATCH_SUPERPROJECT);
    EACH(link, &links) {
        autofree char *path = path_join(root, *link);
        autofree char *dot_git = path_join(path, ".git");
        autofree char *real =
            access(dot_git, F_OK) == 0 || errno == EACCES ? file_real_path(path) : NULL;
        if (real != NULL && path_below(real, root) &&
            reader->work_trees.list.count <= MAX_WORK_TREES)
            set_add(&reader->work_trees, real);
    }
}

static void protect_work_tree(Reader *reader, const char *root)
{
    autofree char *dot_git = path_join(root, ".git");
    autofree char *elsewhere = git_read_pointer(root, ".git");
    if (elsewhere != NULL) {
        autofree char *common = git_read_pointer(elsewhere, "commondir");
        if (holds_workspace(reader, root) || (common == NULL && text_equal(root, reader->root)))
            protect(reader, root, ".git", PURPOSE_GIT);
        else
            watch_git_file(reader, root, ".git");
        protect_if_repository(reader, elsewhere);
    } else if (access(dot_git, F_OK) == 0 || errno == EACCES) {
        protect_git_folder(reader, dot_git, 0);
    } else {
        return;
    }
    add_nested_work_trees(reader, root);
}

static void watch_repository(const Reader *reader)
{
    watches_add(&reader->facts->watches, reader->root, WATCH_REPOSITORY);
    const Watches *watches = &reader->facts->watches;
    EACH(root, &reader->work_trees.list)
        EACH_FOUND(at, &watches->index, *root)
            if (watch_is_for_repository(watches->items[at].kind))
                EACH(value, &reader->hooks_paths)
                    if (**value != '/')
                        list_add_new(&watches->items[at].hooks_paths, *value);
    if (reader->git_folders.list.count > 0)
        return;
    watch_git_file(reader, reader->root, ".git/config");
    watch_git_file(reader, reader->root, ".git/hooks");
}

static void protect_repository(const Reader *users, const char *root)
{
    AUTO(reader_free) Reader reader = {users->survey, users->facts, .root = root};
    list_extend(&reader.hooks_paths, &users->hooks_paths);
    set_add(&reader.work_trees, root);
    for (size_t i = 0; i < reader.work_trees.list.count; i++)
        protect_work_tree(&reader, reader.work_trees.list.items[i]);
    protect_if_repository(&reader, root);
    if (reader.git_folders.list.count == 0 && !text_equal(root, users->survey->real_workspace))
        return;
    watch_repository(&reader);
    /* A relative hooksPath starts in whichever work tree git runs in. */
    EACH(value, &reader.hooks_paths)
        for (size_t i = 0; i < (**value == '/' ? 1 : reader.work_trees.list.count); i++)
            protect_hooks_path(&reader, reader.work_trees.list.items[i], *value);
    /* Without a valid .git, git takes a folder that has a HEAD for a git folder. */
    autofree char *head = path_join(root, "HEAD");
    if (!set_has(&reader.git_folders, root))
        watches_add(&reader.facts->watches, head, WATCH_FILE);
}

void git_survey(const Survey *survey, Facts *facts, const List *roots)
{
    AUTO(reader_free) Reader users = {survey, .facts = facts};
    add_user_config(&users);
    if (survey->real_workspace != NULL)
        git_survey_worktree(survey, facts, survey->real_workspace);
    EACH(root, roots)
        protect_repository(&users, *root);
}

static void find_setting(const Machine *machine, const char *path, const char *key, size_t *files,
                         char **found)
{
    autolist settings = ++*files < MAX_CONFIG_FILES ? git_read_settings(path) : (List){0};
    autofree char *folder = path_parent(path);
    EACH(setting, &settings) {
        const char *included = value_of(*setting, includes);
        autofree char *value = expand(machine, strchr(*setting, '=') + 1);
        autofree char *target = path_join(folder, value);
        if (included != NULL)
            find_setting(machine, target, key, files, found);
        if (text_starts(*setting, key) && (*setting)[strlen(key)] == '=') {
            free(*found);
            *found = steal(&value);
        }
    }
}

char *git_find_list(const Machine *machine, const char *top, const char *key, const char *usual)
{
    autofree char *own = path_join(list_value(&machine->path_variables, "XDG_CONFIG_HOME"), "git");
    autofree char *git_folder = git_folder_of(top);
    autofree char *common = git_read_pointer(git_folder, "commondir");
    autolist paths = {0};
    list_add(&paths, system_configs[0]);
    list_take(&paths, path_join(own, "config"));
    list_take(&paths, path_join(machine->home, ".gitconfig"));
    list_take(&paths, path_join(common ? common : git_folder, "config"));
    autofree char *found = path_join(own, usual);
    size_t files = 0;
    EACH(path, &paths)
        find_setting(machine, *path, key, &files, &found);
    return path_join(top, found);
}
