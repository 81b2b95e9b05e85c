#include "wrapper/git/allowlist.h"

#include <fnmatch.h>

#include "base/path.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define WORD "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "._-"
#define BOOLEAN "true false yes no on off 1 0"
#define REBASE BOOLEAN " merges m interactive i"

enum {
    MAX_VALUE_BYTES = 2048,
    MAX_CHANGES = 4096 /* at a time; with more, none is carried over */
};

/*
 * git takes the name of a remote that does not exist for a path. So a remote arrives before
 * anything names it, and leaves after that, and the file is safe wherever the writing stops.
 */
typedef enum {
    ADD_REMOTES,
    CHANGE_KEYS,
    REMOVE_REMOTES,
    REMOVE_KEYS_OF_REMOTES,
    PHASE_COUNT
} Phase;

typedef struct {
    const GitPlace *place;
    const GitKeys *real; /* before this phase */
    const GitKeys *wanted;
    const GitKey *key;
    const char *subsection;
} Change;

typedef struct {
    const char *pattern;
    const char *words; /* the values that are allowed, or else: */
    bool (*allows)(const Change *change, const char *value);
    bool (*redirects)(const Change *change);
} Entry;

static bool consists_of(const char *text, const char *characters)
{
    return *text != '\0' && text[strspn(text, characters)] == '\0';
}

static bool is_line(const char *text)
{
    for (const char *at = text; *at != '\0'; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            return false;
    return strlen(text) <= MAX_VALUE_BYTES;
}

/* As in git-check-ref-format(1). */
static bool is_ref_name(const char *name)
{
    autofree char *framed = xasprintf("/%s/", name);
    return is_line(name) && strpbrk(name, " ~^:?[\\*") == NULL && !text_ends(name, ".") &&
           !strstr(framed, "..") && !strstr(framed, "@{") && !strstr(framed, "//") &&
           !strstr(framed, "/.") && !strstr(framed, ".lock/");
}

/* A name with a colon or a slash could pass for a URL or a path, and take over its meaning. */
static bool is_remote_name(const char *name)
{
    return is_ref_name(name) && *name != '-' && strchr(name, '/') == NULL;
}

static bool has_remote(const GitKeys *keys, const char *remote)
{
    autofree char *name = xasprintf("remote.%s.url", remote);
    const GitKey *url = git_keys_find(keys, name);
    /* An empty URL takes back those before it. */
    return url != NULL && strlen(url->values.items[url->values.count - 1]) > 1;
}

static bool any_line(const Change *change, const char *value)
{
    (void)change, (void)value;
    return true;
}

static bool any_number(const Change *change, const char *value)
{
    (void)change;
    return consists_of(value, DIGITS) && strlen(value) < 9;
}

static bool any_ref(const Change *change, const char *value)
{
    (void)change;
    return *value != '-' && is_ref_name(value);
}

static bool full_ref(const Change *change, const char *value)
{
    return text_starts(value, "refs/") && any_ref(change, value);
}

static bool known_remote(const Change *change, const char *value)
{
    return text_equal(value, ".") || has_remote(change->real, value);
}

/* Only https and ssh. A push to a path would run the hooks of the repository there. */
static bool is_network_url(const char *url)
{
    const bool has_scheme = text_starts(url, "https://") || text_starts(url, "ssh://");
    const char *start = has_scheme ? strchr(url, '/') + 2 : url;
    autofree char *host = xstrndup(start, strcspn(start, has_scheme ? "/" : ":"));
    const char *path = start + strlen(host);
    const bool is_short_form = strchr(host, '@') != NULL && *path == ':' && path[1] != '-';
    return (has_scheme || (is_short_form && strstr(url, "://") == NULL)) &&
           consists_of(host, WORD "@:") && *host != '-' && !strstr(host, "@-") &&
           !strstr(url, "::") && consists_of(path, WORD ":/~+%@");
}

static bool new_url(const Change *change, const char *value)
{
    return git_keys_find(change->real, change->key->name) == NULL && is_network_url(value);
}

/* git clones from this as it would from the same words in .gitmodules, which is writable. */
static bool submodule_url(const Change *change, const char *value)
{
    (void)change;
    return is_network_url(value) || (*value == '/' && strchr(value, ':') == NULL);
}

static bool is_ref_pattern(const char *pattern)
{
    autofree char *name = xstrdup(pattern);
    char *star = strchr(name, '*');
    if (star != NULL)
        *star = 'x';
    return text_starts(name, "refs/") && is_ref_name(name);
}

static bool tracking_refspec(const Change *change, const char *value)
{
    if (*value == '^')
        return is_ref_pattern(value + 1);
    value += *value == '+';
    autofree char *source = xstrndup(value, strcspn(value, ":"));
    autofree char *start = xasprintf("%s:refs/remotes/%s/", source, change->subsection);
    if (!text_starts(value, start))
        return false;
    const char *target = value + strlen(source) + 1;
    return is_ref_pattern(source) && is_ref_pattern(target) &&
           (strchr(source, '*') == NULL) == (strchr(target, '*') == NULL);
}

/* Only leading "..", because a folder that comes before one could be replaced by a link. */
static bool submodule_folder(const Change *change, const char *value)
{
    const GitPlace *place = change->place;
    const char *down = value;
    while (text_starts(down, "../"))
        down += strlen("../");
    autofree char *joined = path_join(place->git_folder, value);
    autofree char *path = path_clean(joined);
    if (place->work_tree == NULL || down == value || !path_below(path, place->work_tree))
        return false;
    autofree char *framed = xasprintf("/%s/%s/", down, path_rest(path, place->work_tree));
    return !strstr(framed, "/../") && !strstr(framed, "//") && !strcasestr(framed, "/.git/");
}

static bool harmless_worktree_files(const Change *change, const char *value)
{
    return text_equal(value, "true") && change->place->may_enable_worktree_files;
}

static bool always(const Change *change)
{
    (void)change;
    return true;
}

static bool if_changed(const Change *change)
{
    return change->key->values.count > 0 && git_keys_find(change->real, change->key->name) != NULL;
}

static bool unless_first_and_usual(const Change *change)
{
    const List *values = &change->key->values;
    const bool is_usual = list_has(values, "=origin") || list_has(values, "=.");
    return if_changed(change) || values->count > (is_usual ? 1 : 0);
}

static bool unless_branch_is_gone(const Change *change)
{
    autofree char *start = xasprintf("branch.%s.", change->subsection);
    EACH(key, change->wanted)
        if (text_starts(key->name, start))
            return true;
    return false;
}

/* An included file may have a remote of the same name. */
static bool unless_surely_new(const Change *change)
{
    EACH(key, change->real)
        if (text_starts(key->name, "include"))
            return true;
    return change->key->values.count == 0;
}

static const Entry per_worktree[] = {
    {"core.sparsecheckout", .words = BOOLEAN},
    {"core.sparsecheckoutcone", .words = BOOLEAN},
    {"index.sparse", .words = BOOLEAN},
    {"core.worktree", .allows = submodule_folder},
    {"user.name", .allows = any_line},
    {"user.email", .allows = any_line},
    {0},
};

static const Entry per_repository[] = {
    {"branch.*.remote", .allows = known_remote, .redirects = unless_first_and_usual},
    {"branch.*.pushremote", .allows = known_remote, .redirects = unless_branch_is_gone},
    {"branch.*.merge", .allows = full_ref},
    {"branch.*.rebase", .words = REBASE},
    {"branch.*.description", .allows = any_line},
    {"branch.*.gh-merge-base", .allows = any_ref},
    {"branch.*.vscode-merge-base", .allows = any_ref},
    {"remote.pushdefault", .allows = known_remote, .redirects = always},
    {"remote.*.url", .allows = new_url, .redirects = unless_surely_new},
    {"remote.*.fetch", .allows = tracking_refspec},
    {"remote.*.tagopt", .words = "--tags --no-tags"},
    {"remote.*.prune", .words = BOOLEAN},
    {"remote.*.gh-resolved", .words = "base"},
    {"pull.rebase", .words = REBASE},
    {"pull.ff", .words = BOOLEAN " only"},
    {"push.default", .words = "nothing current upstream tracking simple matching"},
    {"push.autosetupremote", .words = BOOLEAN},
    {"rerere.enabled", .words = BOOLEAN},
    {"submodule.active", .words = "."},
    {"submodule.*.active", .words = BOOLEAN},
    {"submodule.*.url", .allows = submodule_url, .redirects = if_changed},
    {"submodule.*.update", .words = "checkout rebase merge none"},
    {"lfs.repositoryformatversion", .allows = any_number},
    {"lfs.*.access", .words = "basic"},
    {"lfs.*.locksverify", .words = BOOLEAN},
    {"core.repositoryformatversion", .words = "1"},
    {"extensions.relativeworktrees", .words = "true"},
    {"extensions.worktreeconfig", .allows = harmless_worktree_files},
    {0},
};

/* Without these, git would read the repository differently. */
static const char *const lasting[] = {"core.repositoryformatversion", "extensions.worktreeconfig",
                                      "extensions.relativeworktrees"};

static const Entry *find_entry(const Entry *table, const char *name)
{
    for (; table->pattern != NULL; table++)
        if (fnmatch(table->pattern, name, 0) == 0)
            return table;
    return NULL;
}

static const Entry *entry_for(const GitPlace *place, const char *name)
{
    const Entry *entry = find_entry(per_worktree, name);
    return entry || place->is_per_worktree ? entry : find_entry(per_repository, name);
}

static bool is_remotes_key(const Change *change)
{
    return text_starts(change->key->name, "remote.") && *change->subsection != '\0';
}

static bool is_url(const Change *change)
{
    return is_remotes_key(change) && text_ends(change->key->name, ".url");
}

static Phase phase_of(const Change *change)
{
    if (change->key->values.count > 0)
        return is_url(change) ? ADD_REMOTES : CHANGE_KEYS;
    return is_url(change)           ? REMOVE_REMOTES
           : is_remotes_key(change) ? REMOVE_KEYS_OF_REMOTES
                                    : CHANGE_KEYS;
}

/* git and its users say "origin" unasked, so without that remote they would push to ./origin. */
static bool is_still_named(const Change *change)
{
    autofree char *value = xasprintf("=%s", change->subsection);
    EACH(key, change->real)
        if (list_has(&key->values, value) &&
            (text_ends(key->name, "remote") || text_ends(key->name, ".pushdefault")))
            return true;
    return text_equal(change->subsection, "origin");
}

static bool allows_removal(const Change *change)
{
    if (is_url(change))
        return !is_still_named(change);
    if (is_remotes_key(change))
        return has_remote(change->real, change->subsection) ==
               has_remote(change->wanted, change->subsection);
    /* git moves this key to config.worktree when it switches that file on. */
    if (text_equal(change->key->name, "core.worktree"))
        return git_keys_find(change->wanted, "extensions.worktreeconfig") == NULL;
    return !TEXT_AMONG(change->key->name, lasting);
}

static bool allows_value(const Entry *entry, const Change *change, const char *value)
{
    if (*value == '\0')
        return entry->words != NULL && text_starts(entry->words, BOOLEAN);
    autolist words = list_split(entry->words ? entry->words : "", " ");
    return is_line(value + 1) &&
           (entry->words ? list_has(&words, value + 1) : entry->allows(change, value + 1));
}

static bool allows_subsection(const Change *change)
{
    const char *name = change->key->name;
    if (text_starts(name, "remote.") && strchr(name, '.') != strrchr(name, '.'))
        return is_remote_name(change->subsection) &&
               (is_url(change) || has_remote(change->real, change->subsection));
    if (text_starts(name, "branch."))
        return is_ref_name(change->subsection);
    return is_line(change->subsection) && strstr(change->subsection, "..") == NULL;
}

static bool allows(const Entry *entry, const Change *change)
{
    if (change->key->values.count == 0)
        return allows_removal(change);
    /* What the user has written into a list stays, and does not keep others from joining it. */
    const GitKey *old = git_keys_find(change->real, change->key->name);
    const bool is_list = old != NULL && text_ends(old->name, ".fetch");
    EACH(value, &change->key->values)
        if (!allows_value(entry, change, *value) && !(is_list && list_has(&old->values, *value)))
            return false;
    return allows_subsection(change);
}

static char *subsection_of(const char *name)
{
    const char *first = strchr(name, '.');
    const char *last = strrchr(name, '.');
    return first == last ? xstrdup("") : xstrndup(first + 1, (size_t)(last - first - 1));
}

static bool apply_phase(Phase phase, const GitPlace *place, const GitKeys *wanted, GitEdit *edit,
                        GitKeys *redirecting)
{
    autokeys real = {0};
    if (!git_keys_read(edit->text.data, &real))
        return false;
    autokeys changes = git_keys_changes(&real, wanted);
    autokeys allowed = {0};
    if (changes.count > MAX_CHANGES)
        return false;
    EACH(key, &changes) {
        autofree char *subsection = subsection_of(key->name);
        const Change change = {place, &real, wanted, key, subsection};
        const Entry *entry = entry_for(place, key->name);
        if (entry == NULL || phase_of(&change) != phase || !allows(entry, &change))
            continue;
        git_keys_add(&allowed, key);
        if (entry->redirects != NULL && entry->redirects(&change))
            git_keys_add(redirecting, key);
    }
    return git_edit_change(edit, &allowed);
}

bool git_allowlist_apply(const GitPlace *place, const GitKeys *wanted, GitEdit *edit,
                         GitKeys *redirecting)
{
    for (Phase phase = 0; phase < PHASE_COUNT; phase++)
        if (!apply_phase(phase, place, wanted, edit, redirecting))
            return false;
    return true;
}

bool git_allowlist_covers(const char *text)
{
    autokeys keys = {0};
    if (!git_keys_read(text, &keys))
        return false;
    EACH(key, &keys)
        if (find_entry(per_worktree, key->name) == NULL || text_equal(key->name, "core.worktree"))
            return false;
    return true;
}
