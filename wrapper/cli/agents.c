#include "wrapper/cli/agents.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/wrapper.h"
#include "wrapper/config/schema.h"
#include "wrapper/host/place.h"
#include "wrapper/host/survey.h"
#include "wrapper/scope/environment.h"

static const Origin command_line = {LAYER_COMMAND_LINE, NULL};

/* For an agent that takes its instructions from a file. */
static const Embedded instructions = {
    "instructions.md",
    "You run in a scopeshelf sandbox. If a file or host is refused, run: scopeshelf why PATH_OR_HOST. If the task needs it, ask the user with: scopeshelf request PATH[:ro] or HOST, and wait. Never work around a refusal.\n"};

static bool is_installed(const Host *host, const char *command)
{
    autofree char *path = host_search(host, command);
    return path != NULL;
}

bool agent_is_installed(const Host *host, const Preset *agent)
{
    return is_installed(host, config_value(&agent->layer, KEY_AGENT_COMMAND));
}

static char *real_path_of(const Host *host, const Entry *entry, const char *workspace)
{
    AUTO(error_free) Error ignored = {0};
    autofree char *path = layer_is_preset(entry->origin.layer)
                              ? environment_expand(entry, entry->value, &host->places)
                              : survey_path(host, entry, workspace, &ignored);
    return path ? file_real_path(path) : NULL;
}

static bool passes_through(const Place *place, const char *folder)
{
    EACH(link, &place->links)
        if (path_within(link->path, folder))
            return true;
    return path_within(place->real, folder);
}

/* Neither the file nor a link on the way to it may be a sandbox's work. */
static bool is_users_own(const Start *start, const Place *place, const char *workspace)
{
    EACH(entry, &start->merged.config) {
        autofree char *real = entry->key == KEY_WRITABLE || entry->key == KEY_WORKING_DIRECTORY
                                  ? real_path_of(start->invocation->host, entry, workspace)
                                  : NULL;
        if (real != NULL && passes_through(place, real))
            return false;
    }
    return !ledger_exposes_place(&start->ledger, place);
}

static void add_for_program(const Start *start, const Place *program, Config *added)
{
    EACH(agent, &start->agents)
        if (text_equal(path_name(program->given), config_value(&agent->layer, KEY_AGENT_COMMAND)))
            config_add(added, KEY_PRESETS, agent->name, command_line);
    EACH(entry, &start->merged.config) {
        if (entry->key != KEY_PROGRAMS)
            continue;
        autoconfig allowance = {0};
        autofree char *written = schema_read_program(entry, &allowance);
        autofree char *path = environment_expand(entry, written, &start->invocation->host->places);
        autoplace chosen = place_locate(path);
        if (text_equal(chosen.real, program->real) && is_users_own(start, &chosen, NULL))
            config_append(added, &allowance);
    }
}

static void add_for_command(Start *start, const char *workspace, Config *added)
{
    const Host *host = start->invocation->host;
    const char *folder = workspace ? workspace : host->current_folder;
    autofree char *found = host_find_program(
        start->arguments.items[0], list_value(&host->environment, "PATH"), folder ? folder : "/");
    if (found == NULL)
        return;
    autoplace program = place_locate(found);
    add_for_program(start, &program, added);
    if (added->count == 0 || !is_users_own(start, &program, workspace)) {
        config_free(added);
        return;
    }
    /* No second search of PATH, inside, may find another. */
    free(start->arguments.items[0]);
    start->arguments.items[0] = steal(&found);
}

static const Entry *state_folder_of(const Preset *agent)
{
    EACH(entry, &agent->layer)
        if (entry->key == KEY_WRITABLE)
            return entry;
    return NULL;
}

static void add_for_grant(const Start *start, const Entry *grant, Config *added)
{
    const Host *host = start->invocation->host;
    autofree char *spelled = environment_expand(grant, grant->value, &host->places);
    autofree char *clean = path_clean(spelled);
    EACH(agent, &start->agents) {
        const Entry *state = state_folder_of(agent);
        autofree char *folder = environment_expand(state, state->value, &host->places);
        if (*spelled == '/' && text_equal(clean, folder))
            config_add(added, KEY_PRESETS, agent->name, grant->origin);
    }
}

bool agents_add_implied(Start *start, const char *workspace)
{
    autoconfig added = {0};
    if (start->arguments.count > 0)
        add_for_command(start, workspace, &added);
    EACH(entry, &start->merged.config)
        if (entry->key == KEY_WRITABLE && !layer_is_preset(entry->origin.layer) &&
            entry->origin.layer != LAYER_PROJECT)
            add_for_grant(start, entry, &added);
    config_append(&start->layers.command_line, &added);
    return added.count > 0;
}

void agents_block_unused(Start *start)
{
    EACH(agent, &start->agents)
        EACH(entry, &agent->layer)
            if (entry->key == KEY_AGENT_SIGN_IN && !list_has(&start->merged.presets, agent->name))
                config_add(&start->merged.config, KEY_BLOCKED, entry->value,
                           (Origin){LAYER_BUILT_IN, NULL});
}

static bool is_for_absent_agent(const Start *start, Origin origin)
{
    const char *command = config_agent_of(&start->merged.config, origin);
    return command != NULL && !is_installed(start->invocation->host, command) &&
           !(start->arguments.count > 0 &&
             text_equal(path_name(start->arguments.items[0]), command));
}

bool agents_create_state(const Start *start, Error *error)
{
    EACH(entry, &start->merged.config) {
        if (entry->key != KEY_CREATED)
            continue;
        autofree char *path =
            environment_expand(entry, entry->value, &start->invocation->host->places);
        if (path == NULL || *path != '/' || access(path, F_OK) == 0 ||
            is_for_absent_agent(start, entry->origin))
            continue;
        if (!(text_ends(path, ".json") ? file_save(path, "{}\n", false) : folder_create(path)) &&
            errno != EEXIST)
            return fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
    }
    return true;
}

static void add_wrapper(Start *start, const char *command, const char *hint, const List *arguments)
{
    autofree char *name = xasprintf("bin/%s", command);
    if (text_equal(name, SESSION_BINARY) || !list_add_new(&start->session_texts, name))
        return;
    const char *kept_name = start->session_texts.items[start->session_texts.count - 1];
    char *script = wrapper_script(command, hint, arguments);
    list_take(&start->session_texts, script);
    PUSH(&start->session.files, (Embedded){kept_name, script});
}

static void add_arguments(Start *start, const Entry *command)
{
    autolist arguments = {0};
    EACH(entry, &start->merged.config)
        if (entry->key == KEY_AGENT_ARGUMENTS && entry->origin.source == command->origin.source)
            list_add(&arguments, entry->value);
    if (arguments.count == 0)
        return;
    add_wrapper(start, command->value, NULL, &arguments);

    /* A command that is named by its path passes no wrapper. */
    char **words = start->arguments.items;
    if (start->arguments.count == 0 || strchr(words[0], '/') == NULL ||
        !text_equal(path_name(words[0]), command->value))
        return;
    List longer = {0};
    list_add(&longer, words[0]);
    list_extend(&longer, &arguments);
    list_add_all(&longer, (const char *const *)words + 1);
    list_free(&start->arguments);
    start->arguments = longer;
}

/* ssh knows no proxy variable. A server on the Mac itself is reached directly or not at all. */
static void add_ssh_wrapper(Start *start)
{
    autolist arguments = {0};
    LIST_ADD(&arguments, "-o",
             "ProxyCommand=\"$SCOPESHELF_SESSION/\"" SESSION_BINARY " " TUNNEL_COMMAND " %h %p");
    static const char *const programs[] = {"ssh", "scp", "sftp"};
    for (size_t i = 0; i < COUNT(programs); i++)
        add_wrapper(start, programs[i], NULL, &arguments);
}

void agents_add_wrappers(Start *start)
{
    if (config_last(&start->merged.config, KEY_AGENT_COMMAND) != NULL)
        PUSH(&start->session.files, instructions);
    if (start->scope.network == NETWORK_FILTER && start->site.shares_loopback)
        add_ssh_wrapper(start);
    EACH(entry, &start->merged.config)
        if (entry->key == KEY_AGENT_COMMAND)
            add_arguments(start, entry);
    EACH(agent, &start->agents) {
        const char *command = config_value(&agent->layer, KEY_AGENT_COMMAND);
        if (list_has(&start->merged.presets, agent->name) ||
            !agent_is_installed(start->invocation->host, agent))
            continue;
        autofree char *hint = xasprintf(
            _("scopeshelf: %s cannot see its sign-in and settings here. Start the sandbox with --preset %s"),
            command, agent->name);
        add_wrapper(start, command, hint, &(List){0});
    }
}
