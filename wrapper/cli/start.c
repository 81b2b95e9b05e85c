#include "wrapper/cli/start.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/question.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/bubblewrap/plan.h"
#include "wrapper/cli/agents.h"
#include "wrapper/cli/extras.h"
#include "wrapper/cli/folder.h"
#include "wrapper/cli/identity.h"
#include "wrapper/cli/layers.h"
#include "wrapper/cli/session.h"
#include "wrapper/host/place.h"
#include "wrapper/host/survey.h"

#include "wrapper/scope/build.h"
#include "wrapper/scope/network.h"
#include "wrapper/seatbelt/profile.h"

static bool is_bare(const Start *start)
{
    const Config *flags = &start->layers.command_line;
    return start->scope.launcher == NULL && start->project.path == NULL &&
           config_last(flags, KEY_WRITABLE) == NULL && config_last(flags, KEY_READ_ONLY) == NULL &&
           config_last(flags, KEY_WORKING_DIRECTORY) == NULL &&
           config_last(&start->layers.settings, KEY_WORKING_DIRECTORY) == NULL;
}

/* Sets *workspace as folder_choose_workspace() does. */
static bool merge(Start *start, char **workspace, Error *error)
{
    const Host *host = start->invocation->host;
    if (!presets_read(host->config_folder, PRESET_AGENT, &start->agents, error) ||
        !merge_layers(&start->layers, host->config_folder, &start->merged, error) ||
        !folder_choose_workspace(host, &start->merged.config, workspace, error))
        return false;
    if (agents_add_implied(start, *workspace)) {
        merged_free(&start->merged);
        if (!merge_layers(&start->layers, host->config_folder, &start->merged, error))
            return false;
    }
    agents_block_unused(start);
    return start->aim != AIM_RUN || agents_create_state(start, error);
}

static void add_notices(const Start *start, Scope *scope)
{
    const Merged *merged = &start->merged;
    const struct {
        NoticeKind kind;
        const List *names;
    } lists[] = {
        {NOTICE_PRESET, &merged->presets},           {NOTICE_FEATURE, &merged->features},
        {NOTICE_DROPPED, &merged->dropped},          {NOTICE_WAY_OUT, &merged->ways_out},
        {NOTICE_NO_EFFECT, &merged->without_effect},
    };
    if (start->project.path != NULL)
        scope_notice(scope, NOTICE_PROJECT, start->project.path);
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH(name, lists[i].names)
            scope_notice(scope, lists[i].kind, *name);

    if (start->site.shares_abstract_sockets && scope->network == NETWORK_OPEN)
        scope_notice(scope, NOTICE_KERNEL,
                     _("abstract sockets, such as X11's (--no-network does)"));
}

/* A workspace never widens to the repository around it. */
static void notice_hidden_repository(Scope *scope)
{
    autofree char *folder = xstrdup(scope->workspace);
    for (; folder != NULL && !path_within(scope->home, folder); path_ascend(folder)) {
        autofree char *dot_git = path_join(folder, ".git");
        if (access(dot_git, F_OK) != 0)
            continue;
        if (scope_decide(scope, folder).zone == ZONE_INVISIBLE)
            scope_notice(scope, NOTICE_REPOSITORY, folder);
        return;
    }
}

/* Grants are derived from variables such as PATH, and the project file may not cause any. */
static List environment_without_project(const Start *start)
{
    List variables = {0};
    list_extend(&variables, &start->environment);
    EACH(entry, &start->layers.project) {
        autofree char *name = assignment_name(entry->value);
        const char *outside = list_value(&start->invocation->host->places, name);
        if (entry->key == KEY_ENVIRONMENT)
            list_set(&variables, name, outside ? outside : "");
    }
    return variables;
}

/* The other system's is only ever printed. */
static Site choose_site(bool nesting)
{
    if (system_selected() == sandbox_system)
        return sandbox_site(nesting);
    return system_selected() == SYSTEM_MACOS
               ? seatbelt_site("/private/var/folders/USER/T", "NAME", geteuid())
               : plan_site(geteuid());
}

static bool build_scope(Start *start, const char *workspace, Error *error)
{
    const Host *host = start->invocation->host;
    const Config *config = &start->merged.config;
    Scope *scope = &start->scope;
    autofree char *folder = host_absolute(host, workspace ? workspace : ".", error);
    if (folder == NULL)
        return false;
    autoplace place = place_locate(folder);
    scope->home = xstrdup(host->real_home);
    scope->folder = xstrdup(place.real);
    scope->workspace = xstrdup(workspace ? place.real : NULL);
    scope->review = start->merged.review;
    scope->watch = text_equal(config_value(config, KEY_WATCH), "true");
    scope->clipboard = config_has(config, KEY_TRAITS, TRAIT_CLIPBOARD);
    scope->nesting = config_has(config, KEY_TRAITS, TRAIT_NESTING);
    if (!network_resolve(config, scope, error) ||
        (start->aim == AIM_RUN &&
         (start->sandbox = sandbox_open(scope, host->binary, error)) == NULL))
        return false;

    start->site = choose_site(scope->nesting);
    scope->guards_missing = start->site.by_name;
    scope->denial_tag = scope->watch ? intern(path_name(start->site.session)) : NULL;
    if (scope->network == NETWORK_FILTER &&
        !entrance_open(&start->entrance, start->site.shares_loopback, error))
        return false;
    scope->gate_port = start->entrance.port;
    if (!identity_settle(start, folder, error))
        return false;
    add_notices(start, scope);
    if (!extras_add(start, error))
        return false;

    autolist environment = environment_without_project(start);
    const Survey survey = {
        host,         &start->ledger, &start->site, config,       &start->storage,
        scope->shell, workspace,      folder,       &environment, scope->review};
    return survey_run(&survey, &start->facts, error) && scope_build(scope, &start->facts, error);
}

static bool resolve(Start *start, const Invocation *invocation, Aim aim, const Config *added,
                    Error *error)
{
    *start = (Start){.invocation = invocation, .aim = aim};
    list_extend(&start->arguments, &invocation->program);
    if (aim == AIM_RUN && sandbox_is_confined()) {
        fail(error, "%s",
             _("cannot start a sandbox inside another sandbox: macOS does not nest them"));
        return advise(error, "%s",
                      _("Start it from a plain terminal window, or switch the other sandbox off."));
    }
    if (!ledger_read(invocation->host, &start->ledger, error) || !layers_gather(start, error))
        return false;
    config_append(&start->layers.command_line, added);
    if (aim == AIM_RUN && added->count == 0 && invocation->program.count == 0 && is_bare(start) &&
        question_possible())
        folder_offer_current(invocation->host, &start->layers.command_line);

    autofree char *workspace = NULL;
    if (!merge(start, &workspace, error) || !build_scope(start, workspace, error) ||
        (aim <= AIM_REPORT && !folder_check_shown(&start->scope, error)))
        return false;
    notice_hidden_repository(&start->scope);
    session_assemble(start);
    return true;
}

bool start_resolve(Start *start, const Invocation *invocation, Aim aim, Error *error)
{
    return resolve(start, invocation, aim, &(Config){0}, error);
}

bool start_resolve_with(Start *start, const Invocation *invocation, const Config *added,
                        Error *error)
{
    return resolve(start, invocation, AIM_RUN, added, error);
}

/* No layer is read again, and their grants may be gone by now. */
bool start_foresee(const Start *start, const Entry *grant, Scope *fresh, Error *error)
{
    const Host *host = start->invocation->host;
    const Scope *scope = &start->scope;
    autoconfig config = {0};
    EACH(entry, &start->merged.config)
        if (entry->key != KEY_WORKING_DIRECTORY &&
            (layer_is_preset(entry->origin.layer) ||
             (entry->key != KEY_WRITABLE && entry->key != KEY_READ_ONLY)))
            config_add(&config, entry->key, entry->value, entry->origin);
    /* A repository in another grant may keep its hooks in the new one. */
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_WRITABLE && rule->purpose == PURPOSE_GRANT &&
            !layer_is_preset(rule->origin.layer) && !path_within(rule->path, grant->value) &&
            access(rule->path, F_OK) == 0)
            config_add(&config, KEY_WRITABLE, rule->path, (Origin){LAYER_COMMAND_LINE, NULL});
    config_add(&config, grant->key, grant->value, grant->origin);

    AUTO(ledger_free) Ledger ledger = {0};
    AUTO(facts_free) Facts facts = {0};
    autolist environment = environment_without_project(start);
    const Survey survey = {
        host,         &ledger,          &start->site,  &config,      &start->storage,
        scope->shell, scope->workspace, scope->folder, &environment, scope->review};
    *fresh = (Scope){.home = xstrdup(scope->home),
                     .nesting = scope->nesting,
                     .guards_missing = scope->guards_missing};
    return ledger_read(host, &ledger, error) && survey_run(&survey, &facts, error) &&
           scope_build(fresh, &facts, error);
}

void start_free(Start *start)
{

    sandbox_free(start->sandbox);
    ledger_free(&start->ledger);
    project_free(&start->project);
    layers_free(&start->layers);
    merged_free(&start->merged);
    presets_free(&start->agents);
    site_free(&start->site);
    entrance_free(&start->entrance);
    storage_free(&start->storage);
    facts_free(&start->facts);
    scope_free(&start->scope);
    list_free(&start->environment);
    list_free(&start->arguments);
    list_free(&start->session_texts);
    free(start->session.files.items);
}
