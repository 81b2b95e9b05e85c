#include "wrapper/cli/options.h"

#include <stddef.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/schema.h"
#include "wrapper/scope/target.h"

enum {
    STARTS = 1U << COMMAND_SHELL | 1U << COMMAND_RUN | 1U << COMMAND_DRY | 1U << COMMAND_WHY |
             1U << COMMAND_NEW,
    REPORTS = 1U << COMMAND_DRY | 1U << COMMAND_SCOPE | 1U << COMMAND_WHY | 1U << COMMAND_LIST |
              1U << COMMAND_CHECK | 1U << COMMAND_DOCTOR | 1U << COMMAND_PS | 1U << COMMAND_LOG,
    ALL = (1U << COMMAND_COUNT) - 1,
    CLOSE_ENOUGH = 3,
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

static bool set_path(const Option *option, const char *value, Invocation *invocation, Error *error)
{
    autofree char *path = *value ? host_absolute(invocation->host, value, error) : xstrdup("");
    return path != NULL && set_key(option, path, invocation, error);
}

/* A bare name is left for a search of PATH. */
static bool set_program(const Option *option, const char *value, Invocation *invocation,
                        Error *error)
{
    return (strchr(value, '/') ? set_path : set_key)(option, value, invocation, error);
}

static bool set_variable(const Option *option, const char *value, Invocation *invocation,
                         Error *error)
{
    Option chosen = *option;
    chosen.key = strchr(value, '=') ? KEY_ENVIRONMENT : KEY_PASS_ENVIRONMENT;
    return set_key(&chosen, value, invocation, error);
}

/* Where the network is off too, that stays so, and the start says that both cannot be. */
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
    {"--cd", "DIR", STARTS, N_("work in this folder, and make it writable"), set_path,
     .key = KEY_WORKING_DIRECTORY},
    {"--shell", "PATH", STARTS, N_("use this shell instead of $SHELL"), set_program,
     .key = KEY_SHELL},
    {"-e", "NAME[=VALUE]", STARTS, N_("pass a variable on, or set it"), set_variable,
     .key = KEY_ENVIRONMENT},
    {"--app", "PATH", STARTS | 1U << COMMAND_OPEN,
     N_("name the terminal for open; it labels an ad hoc shell"), set_program, .key = KEY_TERMINAL},
    {"--preset", "NAME", STARTS, N_("add what an agent or toolchain needs"), set_key,
     .key = KEY_PRESETS},
    {"--enable", "FEATURE", STARTS, N_("switch a feature on, such as ssh"), set_key,
     .key = KEY_ENABLE},
    {"--read-only", NULL, STARTS, N_("make all grants read-only, and drop credentials"), set_key,
     .key = KEY_REVIEW},
    {"--block", "PATH", STARTS, N_("make a path unreadable, even inside a grant"), set_key,
     .key = KEY_BLOCKED},
    {"--no-network", NULL, STARTS, N_("cut off the network"), set_key, .key = KEY_NETWORK_MODE,
     .value = "off"},
    {"--allow-host", "HOST[:PORT]", STARTS, N_("allow this host, and filter out all others"),
     allow_host, .key = KEY_ALLOW},
    {"--publish", "PORT", STARTS, N_("under the filter, let this machine reach a server inside"),
     set_key, .key = KEY_PUBLISH},
    {"--host-port", "PORT", STARTS, N_("under the filter, reach a server on this machine"), set_key,
     .key = KEY_HOST_PORTS},
    {"--watch", NULL, STARTS, N_("report the files that are refused"), set_key, .key = KEY_WATCH},
    {"--append-profile", "FILE", STARTS, N_("add these Seatbelt rules last, on macOS"), set_path,
     .key = KEY_APPENDED_PROFILES},
    {"--quiet", NULL, STARTS, N_("print no banner"), FIELD(quiet)},
    {"--backend", "NAME", 1U << COMMAND_DRY,
     N_("print the exact profile for seatbelt or bubblewrap"), FIELD(backend)},
    {"--presets", NULL, 1U << COMMAND_LIST, N_("list presets and features instead of launchers"),
     FIELD(presets)},
    {"--history", NULL, 1U << COMMAND_REMOVE, N_("remove the launcher's history and caches too"),
     FIELD(history)},
    {"--id", "ID", 1U << COMMAND_ALLOW | 1U << COMMAND_REVOKE | 1U << COMMAND_LOG,
     N_("pick a sandbox, as ps names it"), FIELD(id)},
    {"--follow", NULL, 1U << COMMAND_LOG, N_("go on showing what is added"), FIELD(follow)},
    {"--here", NULL, 1U << COMMAND_OPEN, N_("open the launcher in this window"), FIELD(here)},
    {"--hold", NULL, 1U << COMMAND_OPEN, N_("after an error, wait for Enter"), FIELD(hold)},
    {"--dock", NULL, 1U << COMMAND_STARTER, N_("a starter for the Dock"), FIELD(dock)},
    {"--iterm", NULL, 1U << COMMAND_STARTER, N_("a profile for iTerm2"), FIELD(iterm)},
    {"--desktop", NULL, 1U << COMMAND_STARTER, N_("an entry for a Linux desktop"), FIELD(desktop)},
    {"--remove", NULL, 1U << COMMAND_STARTER, N_("remove the starter instead"), FIELD(remove)},
    {"--json", NULL, REPORTS, N_("report as JSON"), FIELD(json)},
    {"--lang", "en|de", ALL, N_("speak this language, whatever the locale"), .apply = set_language},
    {"--help", NULL, ALL, N_("show this help"), FIELD(help)},
    {0},
};

bool argument_is_path(const char *argument)
{
    return strchr(argument, '/') != NULL || text_equal(argument, ".") ||
           text_equal(argument, "..") || text_equal(argument, "~");
}

static bool add_argument(CommandId command, const char *word, Invocation *invocation, Error *error)
{
    const unsigned traits = commands[command].traits;
    if (traits & TAKES_SUBJECT && invocation->subject == NULL) {
        invocation->subject = word;
        return true;
    }
    const bool read_only = text_ends(word, ":ro");
    autofree char *path = xstrndup(word, strlen(word) - (read_only ? strlen(":ro") : 0));
    if (traits & TAKES_PATHS && argument_is_path(path)) {
        const Option grant = {"PATH", .key = read_only ? KEY_READ_ONLY : KEY_WRITABLE};
        return set_path(&grant, path, invocation, error);
    }
    if (invocation->names.count < commands[command].most_names) {
        list_add(&invocation->names, word);
        return true;
    }
    fail(error, _("unexpected argument \"%s\""), word);
    if (command == COMMAND_RUN)
        return advise(error, "%s", _("Put -- before the command: scopeshelf run . -- make test"));
    if (traits & TAKES_PATHS)
        advise(error, _("A path needs a slash: ./%s"), word);
    return false;
}

static const Option *find_option(CommandId command, const char *name, Error *error)
{
    const Option *nearest = options;
    for (const Option *option = options; option->name != NULL; option++)
        if (text_distance(name, option->name) < text_distance(name, nearest->name))
            nearest = option;
    if (text_equal(name, nearest->name) && nearest->commands & 1U << command)
        return nearest;

    if (text_equal(name, nearest->name))
        fail(error, _("%s does not apply to %s"), name, commands[command].name);
    else if (strlen(name) > 2 && text_distance(name, nearest->name) <= CLOSE_ENOUGH)
        fail(error, _("unknown option %s; did you mean %s?"), name, nearest->name);
    else
        fail(error, _("unknown option %s"), name);
    advise(error, _("See scopeshelf %s --help"), commands[command].name);
    return NULL;
}

/* Reads the option at *words with its value, and leaves *words on the last word that it used. */
static bool add_option(CommandId command, char ***words, Invocation *invocation, Error *error)
{
    char *word = **words;
    const bool is_long = word[1] == '-';
    const size_t length = is_long ? strcspn(word, "=") : 2;
    autofree char *name = text_equal(word, "-h") ? xstrdup("--help") : xstrndup(word, length);
    const Option *option = find_option(command, name, error);
    if (option == NULL)
        return false;

    char *value = word[length] != '\0' ? word + length + is_long : NULL;
    if (option->argument == NULL)
        return value ? fail(error, _("%s takes no value"), name)
                     : option->apply(option, option->value ? option->value : "true", invocation,
                                     error);
    if (value == NULL && (value = (*words)[1]) != NULL)
        ++*words;
    if (value == NULL)
        return fail(error, _("%s needs a value: %s %s"), name, name, option->argument);
    if (!option->apply(option, value, invocation, error))
        return false;
    char *secret = option->key == KEY_ENVIRONMENT ? strchr(value, '=') : NULL;
    if (secret != NULL)
        memset(secret, '\0', strlen(secret));
    return true;
}

bool options_parse(CommandId command, char **words, Invocation *invocation, Error *error)
{
    for (; *words != NULL && !text_equal(*words, "--"); words++) {
        const bool is_option = (*words)[0] == '-' && (*words)[1] != '\0';
        if (!(is_option ? add_option(command, &words, invocation, error)
                        : add_argument(command, *words, invocation, error)))
            return false;
    }
    if (*words != NULL && !(commands[command].traits & TAKES_PROGRAM))
        return fail(error, "%s", _("only run takes a command: scopeshelf run . -- COMMAND"));
    if (*words != NULL)
        list_add_all(&invocation->program, (const char *const *)words + 1);
    return true;
}

void invocation_free(Invocation *invocation)
{
    config_free(&invocation->layer);
    list_free(&invocation->names);
    list_free(&invocation->program);
}
