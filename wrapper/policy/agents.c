#include "wrapper/policy/agents.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/schema.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/state_folders.h"
#include "wrapper/scope/environment.h"

static const Origin command_line = {LAYER_COMMAND_LINE, NULL};

static bool is_installed(const Machine *machine, const char *command)
{
    autofree char *path = machine_find_program(machine, command);
    return path != NULL;
}

bool agent_is_installed(const Machine *machine, const Preset *agent)
{
    return is_installed(machine, config_value(&agent->layer, KEY_AGENT_COMMAND));
}

static char *real_path_of(const Machine *machine, const Entry *entry, const char *workspace)
{
    AUTO(error_free) Error ignored = {0};
    autofree char *path = layer_is_preset(entry->origin.layer)
                              ? environment_expand(entry, entry->value, &machine->path_variables)
                              : entry_path(machine, entry, workspace, &ignored);
    return path ? file_real_path(path) : NULL;
}

static bool passes_through(const ResolvedPath *resolved, const char *folder)
{
    EACH(link, &resolved->links)
        if (path_within(link->path, folder))
            return true;
    return path_within(resolved->real, folder);
}

/* A sandbox could plant a program of an agent's name, or a link to one, to gain its preset. */
static bool is_users_own(const Policy *policy, const ResolvedPath *resolved, const char *workspace)
{
    EACH(entry, &policy->merged.config) {
        autofree char *real = entry->key == KEY_WRITABLE || entry->key == KEY_WORKING_DIRECTORY
                                  ? real_path_of(policy->input.machine, entry, workspace)
                                  : NULL;
        if (real != NULL && passes_through(resolved, real))
            return false;
    }
    return !taint_is_on_resolved(&policy->taint_log, resolved);
}

static void add_for_program(const Policy *policy, const ResolvedPath *program, Config *added)
{
    EACH(agent, &policy->agents)
        if (text_equal(path_name(program->given), config_value(&agent->layer, KEY_AGENT_COMMAND)))
            config_add(added, KEY_PRESETS, agent->name, command_line);
    EACH(entry, &policy->merged.config) {
        if (entry->key != KEY_PROGRAMS)
            continue;
        autoconfig allowance = {0};
        autofree char *written = schema_read_program(entry, &allowance);
        autofree char *path =
            environment_expand(entry, written, &policy->input.machine->path_variables);
        autoresolved chosen = resolve_path(path);
        if (text_equal(chosen.real, program->real) && is_users_own(policy, &chosen, NULL))
            config_append(added, &allowance);
    }
}

void agents_imply_for_command(Policy *policy, Config *implied)
{
    if (policy_is_for_shell(policy))
        return;
    const char *workspace = policy->workspace;
    const Machine *machine = policy->input.machine;
    const char *folder = workspace ? workspace : machine->current_folder;
    autofree char *found =
        find_program(policy->arguments.items[0], list_value(&machine->environment, "PATH"),
                     folder ? folder : "/");
    if (found == NULL)
        return;
    autoresolved program = resolve_path(found);
    add_for_program(policy, &program, implied);
    if (implied->count == 0 || !is_users_own(policy, &program, workspace)) {
        config_free(implied);
        return;
    }
    /* The program is named by its path, so that a search of PATH inside cannot find another. */
    free(policy->arguments.items[0]);
    policy->arguments.items[0] = steal(&found);
}

static bool is_state_of(const Machine *machine, const UsersGrants *grants, const Preset *agent,
                        Origin *origin)
{
    const List *const variables[] = {&machine->path_variables, &machine->default_paths};
    EACH(entry, &agent->layer) {
        for (size_t i = 0; i < COUNT(variables) && entry->key == KEY_STATE_FOLDERS; i++) {
            autofree char *path = environment_expand(entry, entry->value, variables[i]);
            const UsersGrant *grant = users_grants_find(grants, path);
            if (grant != NULL) {
                *origin = grant->origin;
                return true;
            }
        }
    }
    return false;
}

void agents_imply_for_grants(const Policy *policy, const Config *config, Config *implied)
{
    const Machine *machine = policy->input.machine;
    AUTO(users_grants_free)
    UsersGrants grants = users_grants_read(machine, config, policy->workspace);
    Origin origin;
    EACH(agent, &policy->agents)
        if (is_state_of(machine, &grants, agent, &origin))
            config_add(implied, KEY_PRESETS, agent->name, origin);
}

static bool is_for_absent_agent(const Policy *policy, Origin origin)
{
    const char *command = config_agent_of(&policy->merged.config, origin);
    return command != NULL && !is_installed(policy->input.machine, command) &&
           !(policy->arguments.count > 0 &&
             text_equal(path_name(policy->arguments.items[0]), command));
}

/* A folder that holds home is never granted, so nothing is created in it. */
static bool create_state_folders(const Policy *policy, Error *error)
{
    const Machine *machine = policy->input.machine;
    AUTO(state_folders_free)
    StateFolders folders = state_folders_find(machine, &policy->merged.config, policy->workspace);
    const char *start = policy->workspace ? policy->workspace : machine->current_folder;
    autofree char *project = start && folders.count > 0 ? file_real_path(start) : NULL;
    EACH(folder, &folders) {
        autofree char *real = file_real_path(folder->path);
        const bool is_needed = real ? !path_within(machine->real_home, real)
                                    : !is_for_absent_agent(policy, folder->origin);
        if (is_needed && !state_folder_create(folder, project, error))
            return false;
    }
    return true;
}

bool agents_create_state(const Policy *policy, Error *error)
{
    if (!create_state_folders(policy, error))
        return false;
    EACH(entry, &policy->merged.config) {
        if (entry->key != KEY_CREATED)
            continue;
        autofree char *path =
            environment_expand(entry, entry->value, &policy->input.machine->path_variables);
        if (path == NULL || *path != '/' || access(path, F_OK) == 0 ||
            is_for_absent_agent(policy, entry->origin))
            continue;
        if (!(text_ends(path, ".json") ? file_save(path, "{}\n", false) : folder_create(path)) &&
            errno != EEXIST)
            return fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
    }
    return true;
}
