#include "wrapper/git/repository.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config.h"
#include "wrapper/machine/candidates.h"

enum {
    MAX_CONFIG_BYTES = 4 << 20,
    MAX_CONFIG_FILES = 2048,
    MAX_FOLDERS = 1024,
    MAX_DEPTH = 32
};

static const char *const includes[] = {"include.path=", "includeif.path=", NULL};
static const char *const named_files[] = {
    "core.excludesfile=", "core.attributesfile=", "core.hookspath=",
    "commit.template=",   "init.templatedir=",    NULL};
/* The search for submodules skips these: they can be huge, or protect_git_folder() handles them. */
static const char *const not_searched[] = {"objects",  "refs",    "logs",      "lfs",
                                           "rr-cache", "modules", "worktrees", NULL};

typedef struct {
    const Survey *survey;
    Facts *facts;
    const char *root; /* of the work tree; NULL for the user's own configuration */
    List read;
    size_t configs;
    size_t folders;
} Reader;

static const char *value_of(const char *setting, const char *const *names)
{
    for (; *names != NULL; names++)
        if (text_starts(setting, *names))
            return setting + strlen(*names);
    return NULL;
}

static List read_settings(const char *path)
{
    autofree char *text = file_read(path, MAX_CONFIG_BYTES, NULL);
    return git_config_parse(text ? text : "");
}

List git_read_config(const char *git_folder)
{
    autofree char *path = path_join(git_folder, "config");
    return read_settings(path);
}

char *git_read_pointer(const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    struct stat status;
    autofree char *text = lstat(path, &status) == 0 && S_ISREG(status.st_mode)
                              ? file_read(path, PATH_MAX, NULL)
                              : NULL;
    if (text == NULL)
        return NULL;
    text[strcspn(text, "\r\n")] = '\0';
    return path_join(folder, text_starts(text, "gitdir: ") ? text + strlen("gitdir: ") : text);
}

static char *resolve(const Reader *reader, const char *folder, const char *value)
{
    return text_starts(value, "~/") ? path_join(reader->survey->machine->home, value + 2)
                                    : path_join(folder, value);
}

static Candidate *protect(const Reader *reader, const char *folder, const char *name,
                          Purpose purpose)
{
    autofree char *path = path_join(folder, name);
    return candidates_add(reader->facts, path,
                          (Candidate){.zone = ZONE_PROTECTED, .purpose = purpose});
}

static void show(const Reader *reader, const char *path, char *named_by)
{
    protect(reader, "/", path, PURPOSE_GIT);
    candidates_add(reader->facts, path,
                   (Candidate){.zone = ZONE_READ_ONLY,
                               .purpose = PURPOSE_GIT,
                               .need = NEED_IF_HIDDEN,
                               .derived_from = named_by});
}

/* A hooks folder in the work tree is tracked: protected, it would break `git checkout`. */
static void protect_hooks_path(const Reader *reader, const char *value)
{
    autofree char *joined = resolve(reader, reader->root, value);
    autofree char *path = path_clean(joined);
    if (!path_within(path, reader->root) || strstr(path + strlen(reader->root), "/.git/") != NULL)
        protect(reader, "/", joined, PURPOSE_GIT);
    else
        watches_add(&reader->facts->watches, path, WATCH_FILE);
}

/* Every include counts, whatever its condition. Only the user's own configuration grants files. */
static void add_config(Reader *reader, const char *path, char *named_by)
{
    if (++reader->configs == MAX_CONFIG_FILES)
        candidate_mark_unexamined(
            protect(reader, reader->root ? reader->root : "/", ".git/config", PURPOSE_GIT), EFBIG);
    if (reader->configs >= MAX_CONFIG_FILES)
        return;
    if (reader->root == NULL)
        show(reader, path, named_by);
    else if (!config_has(reader->survey->config, KEY_TRAITS, TRAIT_GIT_CONFIG))
        protect(reader, "/", path, PURPOSE_GIT_CONFIG);
    autofree char *real = file_real_path(path);
    if (real == NULL || !list_add_new(&reader->read, real))
        return;
    struct stat status;
    if (stat(real, &status) == 0 && status.st_size > MAX_CONFIG_BYTES)
        candidate_mark_unexamined(protect(reader, "/", path, PURPOSE_GIT), EFBIG);

    autofree char *folder = path_parent(path);
    autolist settings = read_settings(path);
    EACH(setting, &settings) {
        const char *included = value_of(*setting, includes);
        const char *named = value_of(*setting, named_files);
        autofree char *target =
            included || named ? resolve(reader, folder, included ? included : named) : NULL;
        if (included != NULL && *included != '\0')
            add_config(reader, target, real);
        else if (named != NULL && reader->root == NULL && (*named == '/' || *named == '~'))
            show(reader, target, real);
        else if (named != NULL && reader->root != NULL && text_starts(*setting, "core.hookspath="))
            protect_hooks_path(reader, named);
    }
}

void git_survey_user_config(const Survey *survey, Facts *facts)
{
    Reader reader = {.survey = survey, .facts = facts};
    const char *chosen = list_value(survey->environment, "GIT_CONFIG_GLOBAL");
    const char *config_home = list_value(&survey->machine->path_variables, "XDG_CONFIG_HOME");
    autofree char *classic = path_join(survey->machine->home, ".gitconfig");
    autofree char *modern = path_join(config_home, "git/config");
    autofree char *ignore = path_join(config_home, "git/ignore");
    autofree char *attributes = path_join(config_home, "git/attributes");
    add_config(&reader, chosen && *chosen == '/' ? chosen : classic, NULL);
    add_config(&reader, modern, NULL);
    show(&reader, ignore, NULL);
    show(&reader, attributes, NULL);
    list_free(&reader.read);
}

/* A missing hooks folder is created so that it can be protected. git does not show it. */
static void protect_hooks(const Reader *reader, const char *git_folder)
{
    Candidate *hooks = protect(reader, git_folder, "hooks", PURPOSE_GIT);
    if (hooks->path.error == ENOENT && hooks->path.links.count == 0 &&
        !reader->survey->read_only_mode && access(git_folder, W_OK) == 0)
        candidate_mark_to_create(hooks);
}

static void protect_submodules(Reader *reader, const char *folder, bool is_git_folder, int depth);

static void protect_worktree_entry(Reader *reader, const char *git_folder, int depth)
{
    autofree char *config = path_join(git_folder, "config.worktree");
    autofree char *modules = path_join(git_folder, "modules");
    protect(reader, git_folder, "commondir", PURPOSE_GIT);
    add_config(reader, config, NULL);
    protect_submodules(reader, modules, false, depth + 1);
}

/* A folder that cannot be searched to its end is protected whole. */
static List subfolders(Reader *reader, const char *folder, int depth)
{
    List names = folder_list(folder, DT_DIR);
    reader->folders += names.count;
    if (depth > MAX_DEPTH || reader->folders > MAX_FOLDERS ||
        (access(folder, R_OK | X_OK) != 0 && errno == EACCES)) {
        protect(reader, folder, "", PURPOSE_GIT);
        list_free(&names);
    }
    return names;
}

static void protect_git_folder(Reader *reader, const char *git_folder, int depth)
{
    autofree char *config = path_join(git_folder, "config");
    add_config(reader, config, NULL);
    protect_hooks(reader, git_folder);
    protect_worktree_entry(reader, git_folder, depth);

    autofree char *worktrees = path_join(git_folder, "worktrees");
    autolist names = subfolders(reader, worktrees, depth);
    EACH(name, &names) {
        autofree char *entry = path_join(worktrees, *name);
        autofree char *pointer = git_read_pointer(entry, "gitdir");
        protect(reader, entry, "gitdir", PURPOSE_GIT);
        if (pointer != NULL && text_ends(pointer, "/.git"))
            protect(reader, "/", pointer, PURPOSE_GIT);
        protect_worktree_entry(reader, entry, depth);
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
            autofree char *real = file_real_path(path);
            protect(reader, path, ".git", PURPOSE_GIT);
            if (real != NULL)
                watches_add(&reader->facts->watches, real, WATCH_REPOSITORY);
        }
        if (!is_git_folder || !text_equal(value_of(*name, not_searched), ""))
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

void git_protect_repository(const Survey *survey, Facts *facts, const char *root)
{
    Reader reader = {.survey = survey, .facts = facts, .root = root};
    autofree char *dot_git = path_join(root, ".git");
    autofree char *elsewhere = git_read_pointer(root, ".git");
    if (elsewhere != NULL) {
        protect(&reader, root, ".git", PURPOSE_GIT);
        protect_if_repository(&reader, elsewhere);
    } else if (access(dot_git, F_OK) == 0 || errno == EACCES) {
        protect_git_folder(&reader, dot_git, 0);
    }
    protect_if_repository(&reader, root);
    list_free(&reader.read);
}
