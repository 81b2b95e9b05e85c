#include "wrapper/policy/questions.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/loads.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/layers.h"
#include "wrapper/policy/places.h"
#include "wrapper/policy/secret_files.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/store/answers.h"

enum {
    SECRET_DEPTH = 4
};

typedef struct Finder Finder;

typedef struct {
    const char *heading;
    Key key;            /* a yes adds the item's value to this list */
    bool for_workspace; /* otherwise the answer holds for all sandboxes */
    void (*find)(const Finder *finder);
} Kind;

struct Finder {
    const Policy *policy;
    const Kind *kind;
    size_t index; /* of the kind */
    bool again;
    bool thorough; /* the screen is shown anyway, so slow searches are worth their time */
    Checklist *list;
};

static const Kind *kind_of(const CheckItem *item);

#define TAINTED_NOTE _("a sandbox could have chosen it")

/* The entry in one of the user's files that holds this value, or NULL. */
static const Entry *find_saved(const Policy *policy, Key key, const char *value)
{
    EACH(entry, &policy->merged.config)
        if (entry->key == key && text_equal(entry->value, value) &&
            (entry->origin.layer == LAYER_SETTINGS || entry->origin.layer == LAYER_LAUNCHER))
            return entry;
    return NULL;
}

char *questions_declined_value(Key key, const char *value)
{
    autofree char *valid = text_repair(value);
    return xasprintf("%s=%s", keys[key].name, valid);
}

static const Entry *find_declined(const Policy *policy, Key key, const char *value)
{
    autofree char *declined = questions_declined_value(key, value);
    return find_saved(policy, KEY_DECLINED, declined);
}

/* `in_force` says that the start does already what a yes would do. */
static bool is_to_ask(const Finder *finder, const char *value, bool in_force)
{
    if (find_saved(finder->policy, finder->kind->key, value) != NULL)
        return finder->again;
    return !in_force &&
           (finder->again || find_declined(finder->policy, finder->kind->key, value) == NULL);
}

/* A new item is ticked, unless there is a `note` that speaks against it. */
static void add(const Finder *finder, const char *value, const char *label, const char *note)
{
    const Key key = finder->kind->key;
    const bool ticked = find_saved(finder->policy, key, value) != NULL ||
                        (note == NULL && find_declined(finder->policy, key, value) == NULL);
    PUSH(finder->list, (CheckItem){translate(finder->kind->heading), xstrdup(label), note, false,
                                   ticked, finder->index, xstrdup(value)});
}

/* The top of the repository around the workspace, if --enable repository could show it. */
static char *enclosing_top(const Policy *policy)
{
    const Scope *scope = &policy->scope;
    autofree char *top = scope->workspace ? git_top_of(scope->workspace) : NULL;
    return top != NULL && !text_equal(top, scope->workspace) && !path_within(scope->home, top) &&
                   !config_has(&policy->layers.managed, KEY_FORBID, FEATURE_REPOSITORY)
               ? steal(&top)
               : NULL;
}

static void find_repository(const Finder *finder)
{
    const Policy *policy = finder->policy;
    autofree char *top = enclosing_top(policy);
    if (top == NULL)
        return;
    const Zone zone = scope_decide(&policy->scope, top).zone;
    if (!is_to_ask(finder, FEATURE_REPOSITORY,
                   list_has(&policy->merged.features, FEATURE_REPOSITORY) ||
                       (policy->scope.read_only_mode ? zone_is_readable : zone_is_writable)(zone)))
        return;
    /* Every start protects these, so they are tainted only if a sandbox could have made them. */
    autofree char *pointer = path_join(top, ".git");
    autofree char *hooks = path_join(pointer, "hooks");
    struct stat status;
    const bool is_folder = lstat(pointer, &status) == 0 && S_ISDIR(status.st_mode);
    autofree char *shown = path_abbreviate(top, policy->scope.home);
    add(finder, FEATURE_REPOSITORY, shown,
        taint_is_on_file(&policy->taint_log, is_folder ? hooks : pointer) ? TAINTED_NOTE : NULL);
}

/* A relative value also holds in the launcher's other worktrees. */
static char *block_value(const Policy *policy, const char *path)
{
    if (!path_below(path, policy->scope.workspace))
        return machine_portable_path(policy->input.machine, path);
    const char *rest = path_rest(path, policy->scope.workspace);
    return xasprintf("%s%s", strchr("~$", *rest) ? "./" : "", rest);
}

static void find_secrets(const Finder *finder)
{
    const Policy *policy = finder->policy;
    const int depth = finder->thorough ? SECRET_DEPTH : 0;
    if (policy->scope.workspace == NULL)
        return;
    autolist paths = {0};
    secret_files_find(policy->scope.workspace, depth, &paths);
    autofree char *top = enclosing_top(policy);
    if (top != NULL && (finder->again || list_has(&policy->merged.features, FEATURE_REPOSITORY) ||
                        find_declined(policy, KEY_ENABLE, FEATURE_REPOSITORY) == NULL))
        secret_files_find(top, depth, &paths);
    list_sort(&paths);
    EACH(path, &paths) {
        autofree char *value = block_value(policy, *path);
        if (is_to_ask(finder, value, scope_decide(&policy->scope, *path).zone == ZONE_BLOCKED))
            add(finder, value, value, NULL);
    }
}

/* Whoever gave a launcher its own presets or loaded files has chosen among them already. */
static bool launcher_has_chosen(const Finder *finder)
{
    return !finder->again && config_last(&finder->policy->layers.launcher, finder->kind->key);
}

static void find_agents(const Finder *finder)
{
    const Policy *policy = finder->policy;
    EACH(agent, &policy->agents) {
        if (launcher_has_chosen(finder) ||
            !is_to_ask(finder, agent->name, list_has(&policy->merged.presets, agent->name)))
            continue;
        autofree char *program = machine_find_program(
            policy->input.machine, config_value(&agent->layer, KEY_AGENT_COMMAND));
        if (program != NULL)
            add(finder, agent->name, config_value(&agent->layer, KEY_DESCRIPTION),
                taint_is_on_path(&policy->taint_log, program) ? TAINTED_NOTE : NULL);
    }
}

static bool is_on_list(const Finder *finder, Key key, const char *value)
{
    EACH(item, finder->list)
        if (!item->exclusive && kind_of(item)->key == key && text_equal(item->value, value))
            return true;
    return false;
}

static void add_keys(const Finder *finder, List *names)
{
    EACH(entry, &finder->policy->merged.config)
        if (finder->again && entry->key == KEY_SECRETS && strpbrk(entry->value, "{@") == NULL &&
            (entry->origin.layer == LAYER_LAUNCHER) == finder->kind->for_workspace)
            list_add_new(names, entry->value);
    EACH(name, names)
        if (!is_on_list(finder, KEY_SECRETS, *name) && is_to_ask(finder, *name, false))
            add(finder, *name, *name, NULL);
}

/* A yes lets every sandbox use the key, so it is asked only for agents that all of them get. */
static void find_shared_keys(const Finder *finder)
{
    const Policy *policy = finder->policy;
    autolist names = {0};
    EACH(agent, &policy->agents)
        if (config_has(&policy->layers.settings, KEY_PRESETS, agent->name) ||
            is_on_list(finder, KEY_PRESETS, agent->name))
            secrets_to_offer(policy, &agent->layer, &names);
    add_keys(finder, &names);
}

static void find_own_keys(const Finder *finder)
{
    autolist names = {0};
    if (finder->policy->scope.workspace != NULL)
        secrets_to_offer(finder->policy, &finder->policy->merged.config, &names);
    add_keys(finder, &names);
}

/* A file can name another, or set a variable that does, so nothing after a tainted one is trusted.
 */
static size_t count_trusted(const Policy *policy, const List *read)
{
    size_t count = 0;
    while (count < read->count && !taint_is_on_path(&policy->taint_log, read->items[count]))
        count++;
    return count;
}

static bool looks_secret(const Policy *policy, const char *path)
{
    autofree char *real = file_real_path(path);
    autofree char *name = machine_portable_path(policy->input.machine, path);
    autofree char *real_name = real ? machine_portable_path(policy->input.machine, real) : NULL;
    return script_looks_secret(path, name) ||
           (real != NULL && !text_equal(name, real_name) && script_looks_secret(real, real_name));
}

/* What is not itself among the files read, such as a framework's folder, may follow from any. */
static const char *objection_to(const Policy *policy, const char *path, const List *read,
                                size_t trusted)
{
    if (looks_secret(policy, path))
        return _("looks secret");
    const bool is_named = trusted == read->count || list_has(&(List){read->items, trusted}, path);
    return is_named && !taint_is_on_path(&policy->taint_log, path) ? NULL : TAINTED_NOTE;
}

static char *expand_home(const Policy *policy, const char *value)
{
    return xasprintf("%s%s", *value == '~' ? policy->input.machine->home : "",
                     value + (*value == '~'));
}

static Loads find_loads(const Policy *policy)
{
    return loads_find(shell_family(policy->scope.shell), &policy->survey_environment,
                      policy->backend.login_shell);
}

static bool is_blocked(const Scope *scope, const char *path)
{
    autofree char *real = file_real_path(path);
    return real != NULL && scope_decide(scope, real).zone == ZONE_BLOCKED;
}

static List unanswered_loads(const Finder *finder)
{
    const Policy *policy = finder->policy;
    List paths = {0};
    EACH(notice, &policy->scope.notices) {
        if (notice->kind != NOTICE_NOT_GRANTED &&
            (notice->kind != NOTICE_LEFT_OUT || !finder->again))
            continue;
        autofree char *value = machine_portable_path(policy->input.machine, notice->subject);
        if (is_to_ask(finder, value, is_blocked(&policy->scope, notice->subject)))
            list_add_new(&paths, value);
    }
    EACH(entry, &policy->merged.config)
        if (finder->again && entry->key == KEY_LOADED_FILES && strchr("/~", *entry->value) &&
            is_to_ask(finder, entry->value, true))
            list_add_new(&paths, entry->value);
    return paths;
}

static void find_loaded(const Finder *finder)
{
    const Policy *policy = finder->policy;
    autolist values = launcher_has_chosen(finder) ? (List){0} : unanswered_loads(finder);
    if (values.count == 0)
        return;
    AUTO(loads_free) Loads loads = find_loads(policy);
    const size_t trusted = count_trusted(policy, &loads.files);
    const size_t first = finder->list->count;
    size_t noted = 0;
    EACH(value, &values) {
        autofree char *path = expand_home(policy, *value);
        add(finder, *value, *value,
            finder->thorough ? objection_to(policy, path, &loads.files, trusted) : NULL);
        /* Those that are left off come first, where they are seen however long the list is. */
        CheckItem *items = finder->list->items;
        const CheckItem added = items[finder->list->count - 1];
        if (added.note == NULL)
            continue;
        CheckItem *place = &items[first + noted++];
        memmove(place + 1, place, (finder->list->count - first - noted) * sizeof *place);
        *place = added;
    }
}

static bool is_within_real(const char *path, const char *folder)
{
    autofree char *real = file_real_path(folder);
    return real != NULL && path_within(path, real);
}

/* No reading of the startup files has found these, and code from a sandbox may have run there. */
static void find_missed(const Finder *finder)
{
    const Policy *policy = finder->policy;
    autolist paths = answers_read_missed(policy->input.machine);
    EACH(path, &paths) {
        autofree char *value = machine_portable_path(policy->input.machine, *path);
        bool is_listed = **path != '/' || access(*path, F_OK) != 0;
        EACH(notice, &policy->scope.notices)
            is_listed |= (notice->kind == NOTICE_NOT_GRANTED || notice->kind == NOTICE_LEFT_OUT) &&
                         is_within_real(*path, notice->subject);
        if (!is_listed && !launcher_has_chosen(finder) &&
            verdict_hides(scope_decide(&policy->scope, *path)) && is_to_ask(finder, value, false))
            add(finder, value, value,
                looks_secret(policy, *path) ? _("looks secret") : _("missed at the last start"));
    }
}

/* A folder of dotfiles is offered whole, so the secrets in it are left out by blocking them. */
static void find_secrets_in_loaded(const Finder *finder)
{
    const Policy *policy = finder->policy;
    autolist folders = {0};
    EACH(item, finder->list)
        if (finder->thorough && !item->exclusive && kind_of(item)->key == KEY_LOADED_FILES)
            list_take(&folders, expand_home(policy, item->value));
    AUTO(loads_free) Loads loads = folders.count > 0 ? find_loads(policy) : (Loads){0};
    autolist paths = {0};
    EACH(folder, &folders) {
        autofree char *real = file_real_path(*folder);
        secret_files_find(real ? real : *folder, SECRET_DEPTH, &paths);
        EACH(file, &loads.files)
            if (path_below(*file, *folder) && looks_secret(policy, *file))
                list_add_new(&paths, *file);
    }
    list_sort(&paths);
    EACH(path, &paths) {
        autofree char *value = machine_portable_path(policy->input.machine, *path);
        if (is_to_ask(finder, value, is_blocked(&policy->scope, *path)))
            add(finder, value, value, NULL);
    }
}

static const Kind kinds[] = {
    {N_("Let git work here? It can then commit, and read all of this repository:"), KEY_ENABLE,
     true, find_repository},
    {N_("Block these secrets in the project?"), KEY_BLOCKED, true, find_secrets},
    {N_("Give these agents their sign-in and settings, in every sandbox?"), KEY_PRESETS, false,
     find_agents},
    {N_("Keep these keys outside? Every sandbox can then use them, and none sees them:"),
     KEY_SECRETS, false, find_shared_keys},
    {N_("Keep these keys outside? This sandbox can still use them, but never sees them:"),
     KEY_SECRETS, true, find_own_keys},
    {N_("Your startup files load these. Let every sandbox read them?"), KEY_LOADED_FILES, false,
     find_loaded},
    {N_("Your shell has looked for these. Let every sandbox read them?"), KEY_LOADED_FILES, false,
     find_missed},
    {N_("Block these secrets in those folders?"), KEY_BLOCKED, false, find_secrets_in_loaded},
};

static const Kind *kind_of(const CheckItem *item)
{
    return &kinds[item->kind];
}

static void find(const Policy *policy, bool again, bool thorough, Checklist *list)
{
    for (size_t i = 0; i < COUNT(kinds) && (again || layers_allow_questions(&policy->layers)); i++)
        kinds[i].find(&(Finder){policy, &kinds[i], i, again, thorough, list});
}

bool questions_exist(const Policy *policy)
{
    autochecklist list = {0};
    find(policy, false, false, &list);
    return list.count > 0;
}

void questions_find(const Policy *policy, bool again, Checklist *list)
{
    find(policy, again, true, list);
}

/* Takes back the opposite answer, in whichever file it is. */
static bool withdraw(const Entry *entry, Error *error)
{
    autochange change = {0};
    config_add(&change.removed, entry->key, entry->value, entry->origin);
    return change_save(entry->origin, &change, error);
}

static void add_answer(const Policy *policy, const CheckItem *item, Change *change, Config *flags,
                       Error *error)
{
    const Origin origin = {LAYER_COMMAND_LINE, NULL};
    const Key key = kind_of(item)->key;
    const Entry *yes = find_saved(policy, key, item->value);
    const Entry *no = find_declined(policy, key, item->value);
    const Entry *opposite = item->ticked ? no : yes;
    if ((opposite != NULL && !withdraw(opposite, error) && !item->ticked) ||
        (item->ticked ? yes : no) != NULL)
        return;
    autofree char *declined = questions_declined_value(key, item->value);
    if (!item->ticked)
        config_add(&change->added, KEY_DECLINED, declined, origin);
    else
        config_add(schema_can_write(&(Entry){key, item->value, origin}, error) ? &change->added
                                                                               : flags,
                   key, item->value, origin);
}

/* The user's own file for these answers, or NULL if they are about a workspace without one. */
static char *own_file(const Policy *policy, bool for_workspace)
{
    const char *folder = policy->input.machine->config_folder;
    if (!for_workspace)
        return path_join(folder, "settings.json");
    autofree char *named = place_of_launcher(policy, &policy->layers.launcher);
    return named != NULL && text_equal(named, policy->scope.workspace)
               ? launcher_path(folder, policy->scope.launcher)
               : NULL;
}

/* Gives the file that took the change, or NULL. */
static char *save(const Policy *policy, bool for_workspace, const Change *change, Error *error)
{
    AUTO(error_free) Error ignored = {0};
    autofree char *own = own_file(policy, for_workspace);
    if (own != NULL && change_save((Origin){for_workspace ? LAYER_LAUNCHER : LAYER_SETTINGS, own},
                                   change, &ignored))
        return steal(&own);
    autofree char *ours =
        answers_path(policy->input.machine, for_workspace ? policy->scope.workspace : NULL);
    return change_save((Origin){LAYER_SETTINGS, ours}, change, error) ? steal(&ours) : NULL;
}

void questions_save(const Policy *policy, const Checklist *list, Config *flags)
{
    AUTO(error_free) Error error = {0};
    bool saved = false;
    for (int for_workspace = 0; for_workspace <= 1; for_workspace++) {
        autochange change = {0};
        EACH(item, list)
            if (!item->exclusive && kind_of(item)->for_workspace == for_workspace)
                add_answer(policy, item, &change, flags, &error);
        autofree char *file =
            change.added.count > 0 ? save(policy, for_workspace, &change, &error) : NULL;
        saved |= file != NULL;
        if (file == NULL)
            config_append(flags, &change.added);
    }
    if (error.lines.count > 0)
        say_error(&error);
    if (saved)
        say("%s", _("saved your answers. To change them, start with --ask-again"));
}

/* Otherwise the shell would complain at every start that the file is missing. */
static void show_as_empty(Scope *scope, const char *path)
{
    autoresolved file = resolve_path(path);
    const Verdict verdict = scope_decide(scope, file.real);
    if (file.file_id.kind != KIND_FILE || verdict.zone != ZONE_INVISIBLE)
        return;
    scope_add_rule(scope, &(Rule){file.real, ZONE_INVISIBLE, verdict.rule->purpose,
                                  verdict.rule->origin, file.file_id, .reads_as = ""});
    EACH(link, &file.links)
        links_add(&scope->links, link);
}

void questions_quiet_declined(Policy *policy)
{
    Scope *scope = &policy->scope;
    for (size_t i = scope->notices.count; i > 0; i--) {
        Notice *notice = &scope->notices.items[i - 1];
        if (notice->kind == NOTICE_NOT_GRANTED) {
            autofree char *value = machine_portable_path(policy->input.machine, notice->subject);
            const bool is_declined = find_declined(policy, KEY_LOADED_FILES, value) != NULL;
            if (is_declined || is_blocked(scope, notice->subject))
                notice->kind = NOTICE_LEFT_OUT;
            if (is_declined)
                show_as_empty(scope, notice->subject);
        } else if (notice->kind == NOTICE_REPOSITORY &&
                   find_declined(policy, KEY_ENABLE, FEATURE_REPOSITORY) != NULL) {
            free(notice->subject);
            memmove(notice, notice + 1, (scope->notices.count-- - i) * sizeof *notice);
        }
    }
}
