#include "wrapper/policy/session.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/shim.h"
#include "shellrc/wrapper.h"
#include "wrapper/policy/agents.h"
#include "wrapper/policy/merged_options.h"
#include "wrapper/scope/serial.h"

/* For an agent that takes its instructions from a file. */
static const Embedded instructions = {
    "instructions.md",
    "You run in a scopeshelf sandbox. If a file or host is refused, run: scopeshelf why PATH_OR_HOST. If the task needs it, ask the user with: scopeshelf request PATH[:ro] or HOST, and wait. Never work around a refusal.\n"};

static void add_wrapper(Policy *policy, const Wrapper *wrapper)
{
    autofree char *name = xasprintf("bin/%s", wrapper->program);
    if (text_equal(name, SESSION_BINARY) || !list_add_new(&policy->session_texts, name))
        return;
    const char *kept_name = policy->session_texts.items[policy->session_texts.count - 1];
    char *script = wrapper_script(wrapper);
    list_take(&policy->session_texts, script);
    PUSH(&policy->session.files, (Embedded){kept_name, script});
}

static void add_arguments(Policy *policy, const Entry *command)
{
    AUTO(wrapper_free) Wrapper wrapper = {.program = command->value};
    autolist merged = {0};
    EACH(entry, &policy->merged.config) {
        List *list = entry->key == KEY_AGENT_ARGUMENTS ? &wrapper.arguments
                     : entry->key == KEY_AGENT_OPTIONS ? &wrapper.options
                     : entry->key == KEY_AGENT_MERGED  ? &merged
                                                       : NULL;
        if (list != NULL && entry->origin.source == command->origin.source)
            list_add(list, entry->value);
    }
    if (wrapper.arguments.count + wrapper.options.count == 0)
        return;
    if (merged.count > 0) {
        list_take(&wrapper.runner, path_join(policy->backend.session, SESSION_BINARY));
        list_add(&wrapper.runner, MERGE_COMMAND);
        list_take(&wrapper.runner, list_join(&merged, ","));
    }
    add_wrapper(policy, &wrapper);

    /* A command that is named by its path passes no wrapper. */
    char **words = policy->arguments.items;
    if (policy->arguments.count == 0 || strchr(words[0], '/') == NULL ||
        !text_equal(path_name(words[0]), command->value))
        return;
    List longer = {0};
    if (merged_options_among(&merged, words + 1))
        list_extend(&longer, &wrapper.runner);
    list_add(&longer, words[0]);
    list_extend(&longer, &wrapper.arguments);
    if (words[1] == NULL || *words[1] == '-')
        list_extend(&longer, &wrapper.options);
    list_add_all(&longer, (const char *const *)words + 1);
    list_free(&policy->arguments);
    policy->arguments = longer;
}

/* ssh ignores the proxy variables, so on macOS it gets a ProxyCommand. */
static void add_ssh_wrapper(Policy *policy)
{
    autolist arguments = {0};
    LIST_ADD(&arguments, "-o",
             "ProxyCommand=\"$SCOPESHELF_SESSION/\"" SESSION_BINARY " " TUNNEL_COMMAND " %h %p");
    static const char *const programs[] = {"ssh", "scp", "sftp"};
    for (size_t i = 0; i < COUNT(programs); i++)
        add_wrapper(policy, &(Wrapper){programs[i], .arguments = arguments});
}

/* Agents and build tools start sandboxes of their own, whose errors do not name the cause. */
static void add_nesting_wrapper(Policy *policy)
{
    const char *hint = _(
        "scopeshelf: bwrap cannot make a sandbox inside this one. Switch off the calling program's own sandbox, or start with --enable nested-sandbox");
    if (!policy->scope.nesting && !policy->backend.by_name)
        add_wrapper(policy, &(Wrapper){"bwrap", .hint = hint});
}

/*
 * pnpm leaves its store for a new one if it cannot link from there into the project, as across
 * mounts, and then refuses what it has installed outside. Up to version 10 it reads a variable that
 * npm would warn of.
 */
static void pin_pnpm_store(Policy *policy)
{
    const Machine *machine = policy->input.machine;
    const char *own = list_value(&machine->environment, "PNPM_HOME");
    autofree char *usual = path_join(list_value(&machine->path_variables, "XDG_DATA_HOME"), "pnpm");
    autofree char *store = path_join(own && *own == '/' ? own : usual, "store");
    autofree char *program = machine_find_program(machine, "pnpm");
    if (policy->backend.by_name || policy->names_package_store)
        return;
    list_set(&policy->environment, "pnpm_config_store_dir", store);
    AUTO(wrapper_free) Wrapper wrapper = {.program = "pnpm"};
    list_add(&wrapper.runner, "env");
    list_take(&wrapper.runner, xasprintf("npm_config_store_dir=%s", store));
    if (program != NULL || access(store, F_OK) == 0)
        add_wrapper(policy, &wrapper);
}

/* `allow --enable ssh` cannot give a running program a variable, so these find the agent anyway. */
static void add_agent_wrappers(Policy *policy)
{
    static const char *const programs[] = {"ssh", "scp", "sftp", "ssh-add", "ssh-keygen"};
    const Machine *machine = policy->input.machine;
    const char *socket = list_value(&machine->environment, "SSH_AUTH_SOCK");
    if (policy->backend.by_name || socket == NULL ||
        list_value(&policy->environment, "SSH_AUTH_SOCK") != NULL)
        return;
    autofree char *word = text_shell_word(socket);
    autofree char *first =
        xasprintf("[ -z \"$SSH_AUTH_SOCK\" ] && [ -S %s ] && export SSH_AUTH_SOCK=%s", word, word);
    autofree char *installed = machine_find_program(machine, "ssh");
    for (size_t i = 0; installed != NULL && i < COUNT(programs); i++)
        add_wrapper(policy, &(Wrapper){programs[i], .first = first});
}

static void add_browser_wrappers(Policy *policy)
{
    const List *ways_out = &policy->merged.ways_out;
    Wrapper wrapper = {
        "xdg-open",
        .first =
            "case $1 in [Hh][Tt][Tt][Pp]://* | [Hh][Tt][Tt][Pp][Ss]://*) exec \"${0%/*}/scopeshelf\" " SESSION_URL_COMMAND
            " \"$1\"; esac"};
    if (!list_has(ways_out, "gui") && !list_has(ways_out, "launch-services"))
        wrapper.hint =
            _("scopeshelf: only http and https addresses can be opened outside the sandbox");
    add_wrapper(policy, &wrapper);
    wrapper.program = "open";
    add_wrapper(policy, &wrapper);
    autofree char *browser = path_join(policy->backend.session, "bin/xdg-open");
    if (list_value(&policy->environment, "BROWSER") == NULL)
        list_set(&policy->environment, "BROWSER", browser);
}

/* The pasteboard service cannot tell copying from reading, but the terminal can. */
static void add_copy_wrapper(Policy *policy)
{
    const char *first = "printf '\\033]52;c;%s\\a' \"$(base64 | tr -d '\\n')\" >/dev/tty; exit";
    if (policy->scope.copying && !policy->scope.clipboard && policy->backend.by_name)
        add_wrapper(policy, &(Wrapper){"pbcopy", .first = first});
}

/* Agents in use get their arguments, and other installed ones say which preset they lack. */
static void add_wrappers(Policy *policy)
{
    if (config_last(&policy->merged.config, KEY_AGENT_COMMAND) != NULL) {
        PUSH(&policy->session.files, instructions);
        /* Copilot reads only names that end like this. */
        PUSH(&policy->session.files, (Embedded){"scopeshelf.instructions.md", instructions.text});
    }
    if (policy->scope.network == NETWORK_FILTER && policy->backend.shares_loopback)
        add_ssh_wrapper(policy);
    add_nesting_wrapper(policy);
    add_agent_wrappers(policy);
    add_browser_wrappers(policy);
    add_copy_wrapper(policy);
    pin_pnpm_store(policy);
    EACH(entry, &policy->merged.config)
        if (entry->key == KEY_AGENT_COMMAND)
            add_arguments(policy, entry);
    EACH(agent, &policy->agents) {
        const char *command = config_value(&agent->layer, KEY_AGENT_COMMAND);
        if (list_has(&policy->merged.presets, agent->name) ||
            !agent_is_installed(policy->input.machine, agent))
            continue;
        autofree char *hint = xasprintf(
            _("scopeshelf: %s cannot see its sign-in and settings here. Start the sandbox with --preset %s"),
            command, agent->name);
        add_wrapper(policy, &(Wrapper){command, .hint = hint});
    }
}

void session_describe_scope(Policy *policy)
{
    autojson *json = scope_to_json(&policy->scope);
    char *text = cJSON_PrintUnformatted(json);
    list_take(&policy->session_texts, text);
    EACH(file, &policy->session.files) {
        if (text_equal(file->name, SESSION_SCOPE)) {
            file->text = text;
            return;
        }
    }
    PUSH(&policy->session.files, (Embedded){SESSION_SCOPE, text});
}

void session_assemble(Policy *policy)
{
    add_wrappers(policy);
    if (!text_equal(catalogue_selected(), catalogue_language(&policy->environment)))
        list_set(&policy->environment, LANGUAGE_VARIABLE, catalogue_selected());
    if (policy_is_for_shell(policy)) {
        const ShimStart shim = {policy->scope.shell, policy->backend.session,
                                policy->storage.history, policy->backend.login_shell};
        policy->arguments = shim_command(&shim, &policy->environment);
        for (const Embedded *file = shim_files; file->name != NULL; file++)
            if (shim_is_for(file, policy->scope.shell))
                PUSH(&policy->session.files, *file);
    }
    EACH(variable, &policy->environment)
        list_take(&policy->scope.variables, assignment_name(*variable));
    list_sort(&policy->scope.variables);

    session_describe_scope(policy);
    PUSH(&policy->session.files, (Embedded){SESSION_SOCKET_NAME, policy->backend.socket});
    policy->session.backend = &policy->backend;
    policy->session.hostname = policy->input.machine->hostname;
    policy->session.nsswitch = policy->input.machine->nsswitch;
    policy->session.binary = policy->input.machine->binary;
}
