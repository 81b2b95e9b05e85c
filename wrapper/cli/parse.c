#include "wrapper/cli/parse.h"

#include "wrapper/cli/options.h"

enum {
    MAX_TYPO_DISTANCE = 3
};

static bool add_argument(CommandId command, const char *word, Invocation *invocation, Error *error)
{
    const unsigned traits = commands[command].traits;
    if (traits & TAKES_SUBJECT && invocation->subject == NULL) {
        invocation->subject = word;
        return true;
    }
    const bool read_only = text_ends(word, ":ro");
    autofree char *path = text_before(word, ":ro");
    if (traits & TAKES_PATHS && argument_is_path(path)) {
        const Option grant = {"PATH", .key = read_only ? KEY_READ_ONLY : KEY_WRITABLE};
        return option_set_path(&grant, path, invocation, error);
    }
    if (invocation->names.count < commands[command].max_names) {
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
    for (const Option *option = options; option->name != NULL; option++)
        if (text_equal(name, option->name) && option->commands & 1U << command)
            return option;

    const Option *nearest = options;
    for (const Option *option = options; option->name != NULL; option++)
        if (text_distance(name, option->name) < text_distance(name, nearest->name))
            nearest = option;
    if (text_equal(name, nearest->name))
        fail(error, _("%s does not apply to %s"), name, commands[command].name);
    else if (strlen(name) > 2 && text_distance(name, nearest->name) <= MAX_TYPO_DISTANCE)
        fail(error, _("unknown option %s; did you mean %s?"), name, nearest->name);
    else
        fail(error, _("unknown option %s"), name);
    if (command == COMMAND_RUN)
        advise(error, "%s", _("The command and its own options go after --"));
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
