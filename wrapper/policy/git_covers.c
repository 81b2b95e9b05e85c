#include "wrapper/policy/git_covers.h"

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/repository.h"
#include "wrapper/git/worktree.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/git_variables.h"

#include <fnmatch.h>

#define FILTER "scopeshelf-blocked"

enum {
    MAX_COVER_BYTES = 1 << 20,
    MAX_ALL_COVER_BYTES = 32 << 20,
    MAX_STAND_INS = 20000,
    MAX_NOTICES = 5,
    MAX_LIST_BYTES = 1 << 20
};

typedef struct {
    Policy *policy;
    const char *top;
    struct {
        Rule **items; /* sorted by path */
        size_t count;
    } blocks;
    Buffer ignored;
    Buffer attributes;
    size_t cover_bytes;
    size_t tracked;
    size_t notices;
    bool has_own_filter;
} Repository;

/* A built-in block matters only where a repository of dotfiles is being worked on. */
static bool needs_hiding(const Scope *scope, const Rule *rule)
{
    const bool is_secret = rule->purpose == PURPOSE_SECRET && rule->file_id.kind != KIND_MISSING;
    if (rule->purpose != PURPOSE_BLOCK && !is_secret)
        return false;
    autofree char *parent = path_parent(rule->path);
    const Zone around = scope_decide(scope, parent).zone;
    return is_secret ? zone_is_writable(around) && scope_decide(scope, rule->path).rule == rule
                     : zone_is_readable(around);
}

static char *escape(const char *text, const char *special)
{
    Buffer escaped = {0};
    for (; *text != '\0'; text++)
        buffer_printf(&escaped, strchr(special, *text) ? "\\%c" : "%c", *text);
    return buffer_finish(&escaped);
}

/* A line break cannot be written in these files, so a wildcard takes its place. */
static char *as_glob(const char *path)
{
    char *glob = escape(path, "*?[\\ ");
    for (char *at = glob; (at = strpbrk(at, "\r\n")) != NULL;)
        *at = '?';
    return glob;
}

static void add_glob(Repository *repository, const char *glob, bool is_exception, bool only_folders)
{
    autofree char *quoted = escape(glob, "\"\\");
    const char *filter = is_exception ? "!filter" : "filter=" FILTER;
    buffer_printf(&repository->ignored, "%s%s%s\n", is_exception ? "!" : "", glob,
                  only_folders ? "/" : "");
    buffer_printf(&repository->attributes, "\"%s/**\" %s\n", quoted, filter);
    if (!only_folders)
        buffer_printf(&repository->attributes, "\"%s\" %s\n", quoted, filter);
}

/* The patterns themselves are listed for the matches that appear later. */
static void add_patterns(Repository *repository)
{
    const Patterns *patterns = &repository->policy->scope.patterns;
    EACH(pattern, patterns) {
        const bool is_within = path_within(pattern->root, repository->top);
        if (!is_within && (pattern->is_anchored || !path_below(repository->top, pattern->root)))
            continue;
        autofree char *root = as_glob(is_within ? pattern->root + strlen(repository->top) : "");
        autofree char *glob =
            xasprintf("%s/%s%s", root, pattern->is_anchored ? "" : "**/", pattern->glob);
        add_glob(repository, glob, pattern->is_exception, pattern->only_folders);
    }
    for (const char *const *name = pruned_folders; *name != NULL; name++)
        if (patterns->count > 0 && patterns_prune(patterns, *name))
            buffer_printf(&repository->attributes, "**/%s/** !filter\n", *name);
}

/* Blank lines mean nothing to a program that loads the file. "#!" makes the cover executable. */
static const char *cover_for(Repository *repository, const GitEntry *entry)
{
    const bool fits = entry->size <= MAX_COVER_BYTES &&
                      repository->cover_bytes + entry->size <= MAX_ALL_COVER_BYTES;
    const size_t start = entry->mode & S_IXUSR ? strlen("#!") : 0;
    const size_t size = MAX(fits ? entry->size : 0, start);
    autofree char *text = memset(xcalloc(size + 1, 1), '\n', size);
    for (size_t i = 0; i < start; i++)
        text[i] = "#!"[i];
    repository->cover_bytes += size;
    return intern(text);
}

/* A cleaned copy gives up the comments at its start, and is filled with blank lines. */
static const char *fitted(const char *copy, size_t size)
{
    while (strlen(copy) > size && *copy == '#' && strchr(copy, '\n') != NULL)
        copy = strchr(copy, '\n') + 1;
    autobuffer text = {0};
    for (buffer_add(&text, copy); text.length < MIN(size, MAX_COVER_BYTES);)
        buffer_add(&text, "\n");
    return intern(text.data);
}

static void add_stand_in(Repository *repository, const char *path, const GitEntry *entry)
{
    char target[PATH_MAX] = "";
    autoclose int folder = S_ISLNK(entry->mode) ? beneath_open_parent(path) : -1;
    const bool is_link =
        folder >= 0 &&
        readlinkat(folder, path_name(path), target, PATH_MAX - 1) == (ssize_t)entry->size &&
        *target != '\0';
    Session *session = &repository->policy->session;
    if (is_link || S_ISREG(entry->mode))
        PUSH(&session->stand_ins,
             (StandIn){intern(path), is_link ? intern(target) : cover_for(repository, entry),
                       is_link});
}

static int compare_rules(const void *a, const void *b)
{
    return strcmp((*(Rule *const *)a)->path, (*(Rule *const *)b)->path);
}

static Rule *find_block(const Repository *repository, const char *path)
{
    autofree char *at = xstrdup(path);
    const Rule *wanted = &(Rule){.path = at};
    for (; path_below(at, repository->top); path_ascend(at)) {
        Rule **found = bsearch(&wanted, repository->blocks.items, repository->blocks.count,
                               sizeof(Rule *), compare_rules);
        if (found != NULL)
            return *found;
    }
    return NULL;
}

/* Whether a .gitattributes, which outranks ours, may give this file a filter, as for git-crypt. */
static bool has_own_filter(const Repository *repository, const char *path)
{
    for (autofree char *folder = path_parent(path); path_within(folder, repository->top);
         path_ascend(folder)) {
        autofree char *file = path_join(folder, ".gitattributes");
        autofree char *text = git_read_plain(file, MAX_LIST_BYTES);
        autolist lines = list_split(text ? text : "", "\n");
        EACH(line, &lines) {
            autofree char *glob = xstrndup(*line, strcspn(*line, " \t"));
            if (strstr(*line, "filter") != NULL &&
                (strpbrk(glob, "\"") != NULL || fnmatch(path_name(glob), path_name(path), 0) == 0))
                return true;
        }
    }
    return false;
}

/* The index is hostile, so a stand-in does not tell whether its file exists. */
static void visit_entry(const GitEntry *entry, void *context)
{
    Repository *repository = context;
    Scope *scope = &repository->policy->scope;
    autofree char *path = xasprintf("%s/%s", repository->top, entry->name);
    Rule *block = find_block(repository, path);
    autofree char *clean = block ? path_clean(path) : NULL;
    if (block == NULL || !text_equal(clean, path) || ++repository->tracked > MAX_STAND_INS)
        return;
    const size_t known = scope->notices.count;
    if (repository->notices < MAX_NOTICES && block->purpose == PURPOSE_BLOCK)
        scope_notice(scope, NOTICE_TRACKED, block->path);
    repository->notices += scope->notices.count - known;
    if (scope->restricts_missing)
        return;
    repository->has_own_filter = repository->has_own_filter || has_own_filter(repository, path);
    if (block->file_id.kind == KIND_FOLDER && !text_equal(block->path, path))
        add_stand_in(repository, path, entry);
    else if (block->file_id.kind == KIND_FILE && block->purpose == PURPOSE_BLOCK)
        block->reads_as = cover_for(repository, entry);
    else if (block->reads_as != NULL)
        block->reads_as = fitted(block->reads_as, entry->size);
}

/* Only this file outranks a .gitattributes. It is created empty if it is missing, to be covered. */
static void cover_own_attributes(const Repository *repository, const char *git_folder)
{
    Policy *policy = repository->policy;
    autofree char *common = git_common_folder(repository->top);
    autofree char *path = path_join(common ? common : git_folder, "info/attributes");
    const bool starts = policy->input.mode == POLICY_START;
    autoclose int folder =
        zone_is_writable(scope_decide(&policy->scope, path).zone) ? beneath_open_parent(path) : -1;
    if (starts && folder >= 0)
        close_descriptor(
            &(int){openat(folder, path_name(path), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)});
    autofree char *users =
        folder >= 0 ? beneath_read(folder, path_name(path), MAX_LIST_BYTES, NULL) : NULL;
    if (users == NULL)
        return;
    autoresolved resolved = resolve_path(path);
    autofree char *text = xasprintf("%s\n%s", users, repository->attributes.data);
    scope_add_rule(&policy->scope, &(Rule){path, ZONE_PROTECTED, PURPOSE_GIT,
                                           .file_id = resolved.file_id, .reads_as = intern(text)});
}

/* Ours takes the place of the user's own list, so it has to repeat that. */
static char *read_users_list(const Repository *repository, const char *key, const char *usual)
{
    const Policy *policy = repository->policy;
    autofree char *path = git_find_list(policy->input.machine, repository->top, key, usual);
    autofree char *real = file_real_path(path);
    autoclose int folder = real && zone_is_readable(scope_decide(&policy->scope, real).zone)
                               ? beneath_open_parent(real)
                               : -1;
    char *text = folder >= 0 ? beneath_read(folder, path_name(real), MAX_LIST_BYTES, NULL) : NULL;
    return text ? text : xstrdup("");
}

/* Gives the file's path inside. */
static char *add_file(Policy *policy, const char *kind, const char *text)
{
    autofree char *name = xasprintf("git/%zu.%s", policy->session.files.count, kind);
    PUSH(&policy->session.files, (Embedded){intern(name), intern(text)});
    return path_join(policy->backend.session, name);
}

static char *add_list(const Repository *repository, const char *key, const char *usual,
                      const Buffer *ours)
{
    autofree char *users = read_users_list(repository, key, usual);
    autofree char *text = xasprintf("%s\n%s", users, ours->data ? ours->data : "");
    return add_file(repository->policy, usual, text);
}

static void configure(const Repository *repository, const char *git_folder)
{
    Policy *policy = repository->policy;
    autofree char *ignore =
        add_list(repository, "core.excludesfile", "ignore", &repository->ignored);
    autofree char *attributes =
        add_list(repository, "core.attributesfile", "attributes", &repository->attributes);
    autofree char *text = xasprintf(
        "[core]\n\texcludesFile = \"%s\"\n\tattributesFile = \"%s\"\n"
        "[filter \"" FILTER
        "\"]\n\tclean = git cat-file blob :0:%%f 2>/dev/null || ! echo >&2 scopeshelf: %%f is blocked\n\tsmudge = cat\n"
        "\trequired\n",
        ignore, attributes);
    autofree char *config = add_file(policy, "config", text);
    autofree char *glob = as_glob(git_folder);
    autofree char *key = xasprintf("includeIf.gitdir:%s.path", glob);
    git_variables_add(policy, key, config);
}

static bool hide_in(Policy *policy, const char *top)
{
    Repository repository = {policy, .top = top};
    autofree char *named = git_folder_of(top);
    autofree char *git_folder = file_real_path(named);
    if (git_folder == NULL || !zone_is_readable(scope_decide(&policy->scope, git_folder).zone))
        return false;
    add_patterns(&repository);
    EACH(rule, &policy->scope.rules) {
        if (!path_below(rule->path, top) || !needs_hiding(&policy->scope, rule))
            continue;
        PUSH(&repository.blocks, rule);
        autofree char *glob = as_glob(rule->path + strlen(top));
        add_glob(&repository, glob, false, false);
    }
    if (repository.blocks.count > 0) {
        qsort(repository.blocks.items, repository.blocks.count, sizeof(Rule *), compare_rules);
        git_read_entries(git_folder, visit_entry, &repository);
    }
    configure(&repository, git_folder);
    if (repository.has_own_filter)
        cover_own_attributes(&repository, git_folder);
    free(repository.blocks.items);
    buffer_free(&repository.ignored);
    buffer_free(&repository.attributes);
    return repository.tracked > 0;
}

static void add_top(List *tops, const char *folder)
{
    autofree char *top = git_top_of(folder);
    if (top != NULL)
        list_add_new(tops, top);
}

bool git_covers_hide(Policy *policy)
{
    const Scope *scope = &policy->scope;
    autolist tops = {0};
    if (scope->patterns.count > 0)
        add_top(&tops, scope->folder);
    EACH(rule, &scope->rules) {
        autofree char *parent = needs_hiding(scope, rule) ? path_parent(rule->path) : NULL;
        if (parent != NULL)
            add_top(&tops, parent);
    }
    bool has_tracked = false;
    EACH(top, &tops)
        has_tracked |= hide_in(policy, *top);
    return has_tracked;
}
