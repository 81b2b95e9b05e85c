#include "banner/question.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/layers.h"
#include "wrapper/policy/questions.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/policy/start.h"

static const Origin origin = {LAYER_COMMAND_LINE, NULL};

/* On a command line the first path can imply the workspace, but a launcher has to name it. */
static void flags_to_launcher(const Invocation *invocation, const Policy *policy, Config *launcher)
{
    bool has_workspace = config_last(&invocation->layer, KEY_WORKING_DIRECTORY) != NULL;
    config_add(launcher, KEY_NAME, invocation->names.items[0], origin);
    EACH(entry, &invocation->layer) {
        autofree char *value = entry_portable_value(invocation->machine, entry);
        autofree char *real =
            entry->key == KEY_WRITABLE && !has_workspace ? file_real_path(entry->value) : NULL;
        const bool is_workspace = real != NULL && text_equal(real, policy->scope.workspace);
        has_workspace |= is_workspace;
        config_add(launcher, is_workspace ? KEY_WORKING_DIRECTORY : entry->key, value, origin);
    }
}

static void offer_agents(const Policy *policy, Config *launcher)
{
    EACH(agent, &policy->agents) {
        if (list_has(&policy->merged.presets, agent->name) ||
            !agent_is_installed(policy->input.machine, agent))
            continue;
        autofree char *question =
            xasprintf(_("%s is installed. Give it its sign-in and settings here?"),
                      config_value(&agent->layer, KEY_DESCRIPTION));
        if (question_confirm(question))
            config_add(launcher, KEY_PRESETS, agent->name, origin);
    }
}

static void offer_secrets(const Policy *policy, Config *launcher)
{
    autolist names = {0};
    secrets_to_offer(policy, &policy->merged.config, &names);
    EACH(agent, &policy->agents)
        if (config_has(launcher, KEY_PRESETS, agent->name))
            secrets_to_offer(policy, &agent->layer, &names);
    EACH(name, &names) {
        autofree char *question = xasprintf(
            _("Keep %s outside? The sandbox can still use it, but never sees it."), *name);
        autofree char *declined = questions_declined_value(KEY_SECRETS, *name);
        if (question_confirm(question))
            config_add(launcher, KEY_SECRETS, *name, origin);
        else
            config_add(launcher, KEY_DECLINED, declined, origin);
    }
}

static int refuse_existing(const char *short_name, Error *error)
{
    fail(error, _("the launcher %s exists already"), short_name);
    return command_fail(error, _("To change it: scopeshelf edit %s"), short_name);
}

int command_new(const Invocation *invocation, Error *error)
{
    autofree char *short_name = launcher_short_name(invocation->names.items[0]);
    if (*short_name == '\0')
        return command_fail(error, "%s", _("a launcher's name needs a letter or a digit"));
    const char *config_folder = invocation->machine->config_folder;
    autolist existing = launcher_names(config_folder);
    autopolicy policy = {0};
    const PolicyInput input = invocation_input(invocation, POLICY_LAUNCHER);
    if (list_has(&existing, short_name))
        return refuse_existing(short_name, error);
    if (!policy_load(&policy, &input, error))
        return STATUS_FAILURE;

    autoconfig launcher = {0};
    flags_to_launcher(invocation, &policy, &launcher);
    if (config_last(&launcher, KEY_PRESETS) == NULL && question_possible())
        offer_agents(&policy, &launcher);
    if (layers_allow_questions(&policy.layers) && question_possible())
        offer_secrets(&policy, &launcher);
    autojson *json = schema_write(&launcher);
    autofree char *text = json_format(json);
    autofree char *path = launcher_path(config_folder, short_name);
    autoconfig checked = {0};
    if (!schema_read_text(text, strlen(text), (Origin){LAYER_LAUNCHER, path}, &checked, error))
        return STATUS_FAILURE;
    if (!file_save(path, text, false))
        return errno == EEXIST
                   ? refuse_existing(short_name, error)
                   : command_fail(error, _("cannot write %s: %s"), path, translate_errno(errno));

    autofree char *shown = path_abbreviate(path, invocation->machine->home);
    if (invocation->quiet == NULL)
        say(_("saved %s. To start it: scopeshelf shell %s%s"), shown, short_name,
            policy.scope.workspace ? "" : " --cd DIR");
    return 0;
}
