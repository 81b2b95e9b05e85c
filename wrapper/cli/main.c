#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/verbose.h"
#include "base/text.h"
#include "wrapper/check/probe.h"
#include "wrapper/cli/complete.h"
#include "wrapper/cli/help.h"
#include "wrapper/cli/manual.h"
#include "wrapper/cli/parse.h"
#include "wrapper/cli/shelf.h"
#include "wrapper/config/json.h"
#include "wrapper/config/launcher.h"
#include "wrapper/control/git_command.h"
#include "wrapper/control/inside.h"
#include "wrapper/gate/client.h"
#include "wrapper/gate/gate.h"
#include "wrapper/gate/proxy_endpoint.h"
#include "wrapper/init/init.h"
#include "wrapper/ipc/gate_channel.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/mounts/linux_guard.h"
#include "wrapper/policy/merged_options.h"
#include "wrapper/sandbox/sandbox.h"

/* What other programs call a command. These are suggested, and never run. */
static const struct {
    const char *word;
    CommandId command;
} synonyms[] = {{"ls", COMMAND_LIST},       {"rm", COMMAND_REMOVE},  {"del", COMMAND_REMOVE},
                {"delete", COMMAND_REMOVE}, {"create", COMMAND_NEW}, {"exec", COMMAND_RUN},
                {"start", COMMAND_SHELL}};

/* A closed standard descriptor would be reused for a file or for init's channel. */
static void settle_inheritance(void)
{
    int fd;
    while ((fd = open("/dev/null", O_RDWR)) >= 0 && fd <= STDERR_FILENO)
        continue;
    close_descriptor(&fd);
    signal(SIGCHLD, SIG_DFL);
}

/* Before anything else, so that even a message about an earlier argument is in that language. */
static void choose_language(char *const *words)
{
    autolist environment = machine_environment();
    catalogue_select(catalogue_language(&environment));
    for (; *words != NULL && !text_equal(*words, "--"); words++) {
        if (text_equal(*words, "--lang"))
            catalogue_select(words[1]);
        else if (text_starts(*words, "--lang="))
            catalogue_select(*words + strlen("--lang="));
    }
}

static int run_command(CommandId command, char **words, Error *error)
{
    automachine machine = {0};
    AUTO(invocation_free) Invocation invocation = {.machine = &machine};
    if (!machine_read(&machine, sandbox_enclosing() == NULL, error) ||
        !options_parse(command, words, &invocation, error))
        return STATUS_FAILURE;
    if (invocation.help != NULL) {
        help_print_command(command);
        return 0;
    }
    verbose_switch(invocation.verbose != NULL);
    const CommandInfo *info = &commands[command];
    if (invocation.names.count < info->min_names ||
        ((info->traits & (TAKES_SUBJECT | SUBJECT_IS_OPTIONAL)) == TAKES_SUBJECT &&
         invocation.subject == NULL)) {
        fail(error, _("an argument is missing: scopeshelf %s %s"), info->name, info->usage);
        return STATUS_FAILURE;
    }
    return info->traits & WORKS_INSIDE || inside_refuse(error) ? info->run(&invocation, error)
                                                               : STATUS_FAILURE;
}

static char **skip_language(char **words)
{
    while (*words != NULL && text_starts(*words, "--lang"))
        words += text_equal(*words, "--lang") && words[1] != NULL ? 2 : 1;
    return words;
}

/* COMMAND_COUNT if there is none. */
static CommandId find_command(const char *name)
{
    CommandId command = 0;
    while (command < COMMAND_COUNT && !text_equal(name, commands[command].name))
        command++;
    return command;
}

static void print_help(const char *topic)
{
    const CommandId command = find_command(topic);
    if (command < COMMAND_COUNT)
        help_print_command(command);
    else
        help_print_overview();
}

static char *launcher_named(const char *name)
{
    AUTO(error_free) Error ignored = {0};
    automachine machine = {0};
    return machine_read(&machine, false, &ignored)
               ? launcher_find(machine.config_folder, name, &ignored)
               : NULL;
}

static char *guess_meaning(const char *word)
{
    autofree char *launcher = launcher_named(word);
    if (launcher != NULL)
        return xasprintf("scopeshelf shell %s", launcher);
    for (size_t i = 0; i < COUNT(synonyms); i++)
        if (text_equal(word, synonyms[i].word))
            return xstrdup(commands[synonyms[i].command].name);
    autolist names = {0};
    for (CommandId command = 0; command < COMMAND_COUNT; command++)
        list_add(&names, commands[command].name);
    list_add(&names, "help");
    return xstrdup(list_nearest(&names, word));
}

static int dispatch(char **words, Error *error)
{
    words = skip_language(words);
    if (*words == NULL && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO) &&
        sandbox_enclosing() == NULL)
        return shelf_command(error);
    const char *name = *words ? *words : "--help";
    if (text_equal(name, COMPLETE_COMMAND))
        return complete_main(words + 1);
    if (text_equal(name, MANUAL_COMMAND)) {
        manual_print();
        return 0;
    }
    if (text_equal(name, "--help") || text_equal(name, "-h") || text_equal(name, "help")) {
        print_help(*words ? *skip_language(words + 1) : NULL);
        return 0;
    }
    if (text_equal(name, "--version")) {
        puts("scopeshelf " SCOPESHELF_VERSION);
        return 0;
    }
    if (text_equal(name, TUNNEL_COMMAND) && words[1] != NULL && words[2] != NULL)
        return gate_tunnel(words[1], words[2], error) ? 0 : STATUS_FAILURE;
    if (text_equal(name, MERGE_COMMAND) && words[1] != NULL && words[2] != NULL &&
        sandbox_enclosing() != NULL)
        return merged_options_run(words + 1, error);
    if (text_equal(name, SESSION_GIT_COMMAND) && sandbox_enclosing() != NULL)
        return git_command_main(words + 1, error);
    if (text_equal(name, SESSION_URL_COMMAND) && words[1] != NULL && sandbox_enclosing() != NULL)
        return request_url(words[1], error);
    const CommandId command = find_command(name);
    if (command < COMMAND_COUNT)
        return run_command(command, words + 1, error);
    fail(error, _("unknown command \"%s\""), name);
    autofree char *meant = guess_meaning(name);
    if (meant != NULL)
        advise(error, _("Did you mean %s?"), meant);
    advise(error, "%s", _("See scopeshelf --help"));
    return STATUS_FAILURE;
}

int main(int count, char **words)
{
    if (count < 1)
        return STATUS_FAILURE;
    if (text_equal(words[1], INIT_COMMAND))
        return init_main();
#ifdef __linux__
    if (text_equal(words[1], GUARD_COMMAND))
        guard_main();
#endif
    if (text_equal(words[1], GATE_COMMAND))
        return gate_main(text_equal(words[2], GATE_WITH_TLS));
    if (text_equal(words[1], PROBE_COMMAND))
        return probe_main(words + 2);

    settle_inheritance();
    choose_language(words + 1);
    json_init();
    system_select(sandbox_system);
    AUTO(error_free) Error error = {0};
    int status = dispatch(words + 1, &error);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        fail(&error, _("cannot write the output: %s"), translate_errno(errno));
        status = STATUS_FAILURE;
    }
    if (error.lines.count > 0)
        say_error(&error);
    return status;
}
