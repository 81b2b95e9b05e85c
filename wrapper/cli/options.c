#include "wrapper/cli/options.h"

#include "wrapper/config/schema.h"
#include "wrapper/scope/target.h"

enum {
    STARTS = 1U << COMMAND_SHELL | 1U << COMMAND_RUN | 1U << COMMAND_DRY | 1U << COMMAND_WHY |
             1U << COMMAND_NEW | 1U << COMMAND_EDIT,
    OF_UNDO = 1U << COMMAND_CHECKPOINTS | 1U << COMMAND_CHANGES | 1U << COMMAND_UNDO,
    REPORTS = OF_UNDO | 1U << COMMAND_DRY | 1U << COMMAND_SCOPE | 1U << COMMAND_WHY |
              1U << COMMAND_LIST | 1U << COMMAND_CHECK | 1U << COMMAND_DOCTOR | 1U << COMMAND_PS |
              1U << COMMAND_LOG | 1U << COMMAND_ADOPT,
    LIVE = 1U << COMMAND_ALLOW | 1U << COMMAND_REVOKE,
    ALL = (1U << COMMAND_COUNT) - 1,
};

static const Origin command_line = {LAYER_COMMAND_LINE, NULL};

static bool set_field(const Option *option, const char *value, Invocation *invocation, Error *error)
{
    (void)error;
    memcpy((char *)invocation + option->field, &value, sizeof value);
    return true;
}

static bool set_key(const Option *option, const char *value, Invocation *invocation, Error *error)
{
    const char *objection = schema_objection(option->key, value, LAYER_COMMAND_LINE);
    if (objection != NULL)
        return fail(error, _("%s cannot be \"%.*s\": %s"), option->name, (int)strcspn(value, "="),
                    value, objection);
    config_add(&invocation->layer, option->key, value, command_line);
    return true;
}

bool option_set_path(const Option *option, const char *value, Invocation *invocation, Error *error)
{
    autofree char *path =
        *value ? machine_absolute_path(invocation->machine, value, error) : xstrdup("");
    return path != NULL && set_key(option, path, invocation, error);
}

/* A bare name is left for a search of PATH. */
static bool set_program(const Option *option, const char *value, Invocation *invocation,
                        Error *error)
{
    return (strchr(value, '/') ? option_set_path : set_key)(option, value, invocation, error);
}

static bool set_variable(const Option *option, const char *value, Invocation *invocation,
                         Error *error)
{
    Option chosen = *option;
    chosen.key = strchr(value, '=') ? KEY_ENVIRONMENT : KEY_PASS_ENVIRONMENT;
    return set_key(&chosen, value, invocation, error);
}

/* An earlier --no-network is left in force, so that the start reports the contradiction. */
static bool allow_host(const Option *option, const char *value, Invocation *invocation,
                       Error *error)
{
    Target target;
    if (!target_parse(value, &target))
        return fail(error, _("%s cannot be \"%.*s\": %s"), option->name, (int)strlen(value), value,
                    _("write a host as example.com, *.example.com or example.com:22"));
    if (config_last(&invocation->layer, KEY_NETWORK_MODE) == NULL)
        config_add(&invocation->layer, KEY_NETWORK_MODE, "filter", command_line);
    autofree char *written = target_format(&target);
    return set_key(option, written, invocation, error);
}

static bool set_language(const Option *option, const char *value, Invocation *invocation,
                         Error *error)
{
    (void)option;
    invocation->language = value;
    return catalogue_select(value) || fail(error, _("--lang takes en or de, not \"%s\""), value);
}

#define FIELD(name) set_field, .field = offsetof(Invocation, name)

const Option options[] = {
    {"--cd", "DIR", STARTS, N_("work in this folder, and make it writable"), option_set_path,
     .key = KEY_WORKING_DIRECTORY},
    {"--shell", "PATH", STARTS, N_("use this shell instead of $SHELL"), set_program,
     .key = KEY_SHELL},
    {"-e", "NAME[=VALUE]", STARTS, N_("pass a variable on, or set it"), set_variable,
     .key = KEY_ENVIRONMENT},
    {"--app", "PATH", STARTS | 1U << COMMAND_OPEN,
     N_("name the terminal for open; it labels an ad hoc shell"), set_program, .key = KEY_TERMINAL},
    {"--preset", "NAME", STARTS, N_("add what an agent or toolchain needs"), set_key,
     .key = KEY_PRESETS},
    {"--enable", "FEATURE", STARTS | LIVE, N_("switch a feature on, such as ssh"), set_key,
     .key = KEY_ENABLE},
    {"--read-only", NULL, STARTS, N_("make all grants read-only, and drop credentials"), set_key,
     .key = KEY_READ_ONLY_MODE},
    {"--block", "PATH", STARTS, N_("make a path unreadable, even inside a grant"), set_key,
     .key = KEY_BLOCKED},
    {"--block-pattern", "GLOB", STARTS, N_("block what matches in the workspace, as in .gitignore"),
     set_key, .key = KEY_BLOCKED_PATTERNS},
    {"--no-network", NULL, STARTS, N_("cut off the network"), set_key, .key = KEY_NETWORK_MODE,
     .value = "off"},
    {"--allow-host", "HOST[:PORT]", STARTS, N_("allow this host, and filter out all others"),
     allow_host, .key = KEY_ALLOW},
    {"--secret", "NAME[@HOST]", STARTS, N_("let the sandbox use this key, but never see it"),
     set_key, .key = KEY_SECRETS},
    {"--publish", "PORT", STARTS | LIVE,
     N_("under the filter, let this machine reach a server inside"), set_key, .key = KEY_PUBLISH},
    {"--host-port", "PORT", STARTS | LIVE, N_("under the filter, reach a server on this machine"),
     set_key, .key = KEY_HOST_PORTS},
    {"--memory", "SIZE", STARTS, N_("cap the memory of the whole sandbox, as in 512M or 8G"),
     set_key, .key = KEY_MEMORY},
    {"--processes", "N", STARTS, N_("cap the number of its processes"), set_key,
     .key = KEY_PROCESSES},
    {"--checkpoints", NULL, STARTS, N_("take checkpoints for undo, as a shell does by default"),
     set_key, .key = KEY_CHECKPOINTS},
    {"--no-checkpoints", NULL, STARTS, N_("take none"), set_key, .key = KEY_CHECKPOINTS,
     .value = "false"},
    {"--watch", NULL, STARTS, N_("report the files that are refused"), set_key,
     .key = KEY_MONITOR_ACCESS},
    {"--append-profile", "FILE", STARTS, N_("add these Seatbelt rules last, on macOS"),
     option_set_path, .key = KEY_APPENDED_PROFILES},
    {"--no-ask", NULL, STARTS, N_("ask nothing at the start, and refuse a hidden path at once"),
     set_key, .key = KEY_QUESTIONS, .value = "false"},
    {"--ask-again", NULL, 1U << COMMAND_SHELL,
     N_("change your answers to the questions at the start"), FIELD(ask_again)},
    {"--quiet", NULL, STARTS, N_("print no banner"), FIELD(quiet)},
    {"--verbose", NULL, STARTS, N_("show each step of the start, and what it leaves out"),
     FIELD(verbose)},
    {"--verbose", NULL, 1U << COMMAND_SCOPE, N_("list every rule and variable"), FIELD(verbose)},
    {"--backend", "NAME", 1U << COMMAND_DRY,
     N_("print the exact profile for seatbelt or bubblewrap"), FIELD(backend)},
    {"--presets", NULL, 1U << COMMAND_LIST, N_("list presets and features instead of launchers"),
     FIELD(presets)},
    {"--history", NULL, 1U << COMMAND_REMOVE,
     N_("remove the launcher's history, caches, private data and checkpoints too"), FIELD(history)},
    {"--id", "ID", LIVE | 1U << COMMAND_JOIN | 1U << COMMAND_LOG,
     N_("pick a sandbox, as ps names it"), FIELD(id)},
    {"--follow", NULL, 1U << COMMAND_LOG, N_("go on showing what is added"), FIELD(follow)},
    {"--in", "DIR", OF_UNDO, N_("act as if you stood in this folder"), option_set_path,
     .key = KEY_WORKING_DIRECTORY},
    {"--since", "N", 1U << COMMAND_CHANGES, N_("show what has changed since this checkpoint"),
     FIELD(checkpoint)},
    {"--diff", NULL, 1U << COMMAND_CHANGES, N_("show the lines that differ"), FIELD(diff)},
    {"--to", "N", 1U << COMMAND_UNDO, N_("go back to this checkpoint"), FIELD(checkpoint)},
    {"--dry-run", NULL, 1U << COMMAND_UNDO, N_("only show what would be taken back"),
     FIELD(dry_run)},
    {"--yes", NULL, 1U << COMMAND_UNDO, N_("do not ask"), FIELD(yes)},
    {"--here", NULL, 1U << COMMAND_OPEN, N_("open the launcher in this window"), FIELD(here)},
    {"--hold", NULL, 1U << COMMAND_OPEN, N_("after an error, wait for Enter"), FIELD(hold)},
    {"--dock", NULL, 1U << COMMAND_STARTER, N_("a starter for the Dock"), FIELD(dock)},
    {"--iterm", NULL, 1U << COMMAND_STARTER, N_("a profile for iTerm2"), FIELD(iterm)},
    {"--desktop", NULL, 1U << COMMAND_STARTER, N_("an entry for a Linux desktop"), FIELD(desktop)},
    {"--menu-bar", NULL, 1U << COMMAND_STARTER, N_("a menu of all launchers and running shells"),
     FIELD(menu_bar)},
    {"--remove", NULL, 1U << COMMAND_STARTER, N_("remove the starter instead"), FIELD(remove)},
    {"--report", NULL, 1U << COMMAND_DOCTOR, N_("add all that a bug report needs, without secrets"),
     FIELD(report)},
    {"--json", NULL, REPORTS, N_("report as JSON"), FIELD(json)},
    {"--lang", "en|de", ALL, N_("speak this language, whatever the locale"), .apply = set_language},
    {"--help", NULL, ALL, N_("show this help"), FIELD(help)},
    {0},
};
