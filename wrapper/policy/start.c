#include "wrapper/policy/start.h"

#include "banner/catalogue.h"
#include "banner/verbose.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/copies.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/mounts/plan.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/environment.h"
#include "wrapper/policy/git_wrapper.h"
#include "wrapper/policy/key_sources.h"
#include "wrapper/policy/layers.h"
#include "wrapper/policy/questions.h"
#include "wrapper/policy/roots.h"
#include "wrapper/policy/rules.h"
#include "wrapper/policy/seatbelt_rules.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/policy/session.h"
#include "wrapper/policy/settings.h"
#include "wrapper/policy/workspace.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/network.h"
#include "wrapper/seatbelt/profile.h"

/* What a command or a grant implies is known only after a first merge. */
static bool merge(Policy *policy, Error *error)
{
    autoconfig implied = {0};
    if (!presets_read(policy->input.machine->config_folder, PRESET_AGENT, &policy->agents, error) ||
        !rules_merge(policy, &policy->layers, &policy->merged, error) ||
        !workspace_choose(policy, error))
        return false;
    agents_imply_for_command(policy, &implied);
    agents_imply_for_grants(policy, &policy->merged.config, &implied);
    if (!layers_read_answers(policy, &implied, error))
        return false;
    if (implied.count == 0)
        return true;
    config_append(&policy->layers.command_line, &implied);
    merged_free(&policy->merged);
    return rules_merge(policy, &policy->layers, &policy->merged, error);
}

/* The walk follows no link, so a pattern whose folder is one is added for its target too. */
static void add_pattern(Patterns *patterns, const Entry *entry, const char *root)
{
    patterns_add(patterns, entry->value, root, entry->origin);
    const Pattern added = patterns->items[patterns->count - 1];
    autofree char *plain = xstrndup(added.glob, strcspn(added.glob, "*?[\\"));
    const size_t length = strrchr(plain, '/') ? (size_t)(strrchr(plain, '/') - plain) : 0;
    autofree char *folder = xasprintf("%s/%.*s", root, (int)length, plain);
    autofree char *real = length > 0 ? file_real_path(folder) : NULL;
    autofree char *rest = xasprintf("%s%s", added.glob + length, added.only_folders ? "/" : "");
    if (real != NULL && !added.is_exception && !text_equal(real, folder) && path_within(real, root))
        patterns_add(patterns, rest, real, entry->origin);
}

/* Those of a project file apply in its own folder. Home and what lies above it are never searched.
 */
static bool add_patterns(const Config *config, Scope *scope, Error *error)
{
    EACH(entry, config) {
        if (entry->key != KEY_BLOCKED_PATTERNS)
            continue;
        autofree char *own =
            entry->origin.layer == LAYER_PROJECT ? path_parent(entry->origin.source) : NULL;
        const char *root = own && !path_within(scope->home, own) ? own : scope->folder;
        if (!path_within(scope->home, root))
            add_pattern(&scope->patterns, entry, root);
        else if (entry->origin.layer == LAYER_COMMAND_LINE && scope->workspace == NULL)
            return fail(error, "%s", _("--block-pattern needs a workspace; add --cd DIR"));
    }
    return true;
}

bool policy_read(Policy *policy, const PolicyInput *input, Error *error)
{
    const Machine *machine = input->machine;
    const Config *config = &policy->merged.config;
    Scope *scope = &policy->scope;
    *policy = (Policy){.input = *input};
    list_extend(&policy->arguments, &input->command);
    if (!taint_log_read(machine, &policy->taint_log, error) || !layers_gather(policy, error))
        return false;
    workspace_offer_current(policy);
    if (!merge(policy, error) ||
        (input->mode == POLICY_START && !agents_create_state(policy, error)))
        return false;

    policy->folder =
        machine_absolute_path(machine, policy->workspace ? policy->workspace : ".", error);
    if (policy->folder == NULL)
        return false;
    autoresolved folder = resolve_path(policy->folder);
    scope->home = xstrdup(machine->real_home);
    scope->folder = xstrdup(folder.real);
    scope->workspace = xstrdup(policy->workspace ? folder.real : NULL);
    scope->read_only_mode = policy->merged.read_only_mode;
    scope->monitors_access = text_equal(config_value(config, KEY_MONITOR_ACCESS), "true");
    scope->asks = input->has_terminal && layers_allow_questions(&policy->layers);
    scope->clipboard = config_has(config, KEY_TRAITS, TRAIT_CLIPBOARD);
    scope->copying = config_has(config, KEY_TRAITS, TRAIT_CLIPBOARD_COPY);
    scope->nesting = config_has(config, KEY_TRAITS, TRAIT_NESTING);
    scope->limits = caps_resolve(config);
    verbose_step(_("read the settings, launcher, project file and presets"));
    return add_patterns(config, scope, error) && secrets_declare(policy, error) &&
           network_resolve(config, scope, error);
}

static void add_notices(Policy *policy)
{
    const Merged *merged = &policy->merged;
    Scope *scope = &policy->scope;
    const struct {
        NoticeKind kind;
        const List *names;
    } lists[] = {
        {NOTICE_PRESET, &merged->presets},           {NOTICE_FEATURE, &merged->features},
        {NOTICE_DROPPED, &merged->dropped},          {NOTICE_WAY_OUT, &merged->ways_out},
        {NOTICE_NO_EFFECT, &merged->without_effect},
    };
    if (policy->project.path != NULL)
        scope_notice(scope, NOTICE_PROJECT, policy->project.path);
    for (size_t i = 0; i < COUNT(lists); i++)
        EACH(name, lists[i].names)
            scope_notice(scope, lists[i].kind, *name);
    if (policy->backend.shares_abstract_sockets && scope->network == NETWORK_OPEN)
        scope_notice(scope, NOTICE_KERNEL,
                     _("abstract sockets, such as X11's (--allow-host '*' does)"));
}

/* `dry --backend` may ask about the other system, whose sandbox is only ever printed. */
static BackendInfo choose_backend(bool nesting)
{
    if (system_selected() == sandbox_system)
        return sandbox_backend_info(nesting);
    return system_selected() == SYSTEM_MACOS
               ? seatbelt_backend_info("/private/var/folders/USER/T", "NAME", geteuid())
               : plan_backend_info(geteuid());
}

bool policy_resolve(Policy *policy, Error *error)
{
    Scope *scope = &policy->scope;
    policy->backend = choose_backend(scope->nesting);
    scope->restricts_missing = policy->backend.by_name;
    scope->limits.polled = (scope->limits.memory > 0 || scope->limits.processes > 0) &&
                           (system_selected() != sandbox_system || !meter_can_use_cgroup());
    /* On macOS the denials come from a program of the system, which is too slow to start for
     * scripts. */
    scope->denial_tag =
        scope->monitors_access || (policy->backend.by_name && policy->input.has_terminal)
            ? intern(path_name(policy->backend.session))
            : NULL;
    if (scope_has_gate(scope) &&
        !proxy_endpoint_open(&policy->endpoint,
                             policy->backend.shares_loopback || scope->network == NETWORK_OPEN,
                             error))
        return false;
    scope->gate_port = policy->endpoint.port;
    if (!environment_settle(policy, error))
        return false;
    add_notices(policy);
    if (!seatbelt_rules_add(policy, error) ||
        !rules_make(policy, &policy->merged.config, &policy->taint_log, NULL, scope, error) ||
        !workspace_check(policy, error))
        return false;
    environment_lead_to_private_data(policy);
    settings_provide(policy);
    questions_quiet_declined(policy);
    git_wrapper_add(policy);
    session_assemble(policy);
    return true;
}

bool policy_load(Policy *policy, const PolicyInput *input, Error *error)
{
    return policy_read(policy, input, error) && policy_resolve(policy, error);
}

/* The record of grants is read anew, since it now holds those of this start. */
static bool take_keys(Policy *policy, Error *error)
{
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_log_read(policy->input.machine, &taint_log, error) ||
        !keys_fetch(policy, &taint_log, error))
        return false;
    keys_replace(policy);
    roots_read(policy, &taint_log);
    session_describe_scope(policy);
    verbose_step(_("fetched the keys"));
    return true;
}

bool policy_commit_start(Policy *policy, Error *error)
{
    const Machine *machine = policy->input.machine;
    if (!storage_create(&policy->scope, error) ||
        !git_copies_prepare(&policy->scope, policy->storage.git, error) ||
        !placed_files_save(&policy->placed_files, policy->storage.cache, error) ||
        !private_data_open(&policy->private_data, policy->storage.private_data, &policy->scope,
                           error))
        return false;
    policy->session.layer = policy->private_data.layer;
    /* A project file that needed approval was stored when the user gave it. */
    return (policy->project.approval_reason != APPROVAL_NOT_NEEDED ||
            project_accept(machine, &policy->project, error)) &&
           taint_log_record(machine, &policy->taint_log, &policy->scope, error) &&
           (policy->scope.secrets.count == 0 || take_keys(policy, error));
}
