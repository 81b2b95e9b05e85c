#include "banner/question.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/desktop/self.h"
#include "wrapper/desktop/window.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/start.h"
#include "wrapper/sandbox/sandbox.h"

enum {
    STATUS_CANCELLED = 1
};

/* `objection` says what was wrong with the last answer, and is empty at first. */
static char *ask_folder(const Machine *machine, const char *label, const Error *objection,
                        Error *error)
{
    autofree char *question = xasprintf(_("Which folder should %s work in?"), label);
    if (sandbox_system == SYSTEM_MACOS) {
        autofree char *prompt =
            xasprintf("%s%s%s", question, objection->lines.count > 0 ? "\n" : "",
                      objection->lines.count > 0 ? objection->lines.items[0] : "");
        return macos_choose_folder(machine, prompt, error);
    }
    if (!question_possible()) {
        fail(error, _("%s has no working folder, and there is no terminal to ask on"), label);
        return NULL;
    }
    if (objection->lines.count > 0)
        say_error(objection);
    autofree char *answer = question_ask(question);
    return *answer ? machine_absolute_path(machine, answer, error) : NULL;
}

static bool can_work_in(const Machine *machine, const Config *layer, const char *folder,
                        Error *objection)
{
    autoconfig flags = {0};
    config_append(&flags, layer);
    config_add(&flags, KEY_WORKING_DIRECTORY, folder, (Origin){LAYER_LAUNCHER, NULL});
    autopolicy policy = {0};
    return policy_load(&policy, &(PolicyInput){machine, POLICY_LAUNCHER, .flags = flags},
                       objection);
}

/*
 * A starter has no current folder, so this asks until the user names one that can be a workspace,
 * and saves it in the launcher. Returns NULL, without an error, if they give up.
 */
static char *ask_workspace(const Machine *machine, const char *launcher, const Config *layer,
                           Error *error)
{
    const char *label = config_value(layer, KEY_NAME);
    AUTO(error_free) Error objection = {0};
    for (;;) {
        autofree char *folder = ask_folder(machine, label ? label : launcher, &objection, error);
        if (folder == NULL)
            return NULL;
        error_free(&objection);
        if (!can_work_in(machine, layer, folder, &objection))
            continue;
        autofree char *path = launcher_path(machine->config_folder, launcher);
        autofree char *value = machine_portable_path(machine, folder);
        const Entry entry = {.key = KEY_WORKING_DIRECTORY, .value = value};
        return launcher_add(path, &entry, error) ? steal(&folder) : NULL;
    }
}

static const Entry *find_setting(const Invocation *invocation, const Layers *layers, Key key)
{
    const Config *const order[] = {&invocation->layer, &layers->launcher, &layers->settings};
    for (size_t i = 0; i < COUNT(order); i++)
        if (config_last(order[i], key) != NULL)
            return config_last(order[i], key);
    return NULL;
}

/* Starts as if the user had gone to `folder`, so that only that folder's project file applies. */
static int open_here(const Machine *machine, const char *launcher, char *folder, Error *error)
{
    Machine there = *machine;
    there.current_folder = folder;
    AUTO(invocation_free) Invocation shell = {.machine = &there};
    list_add(&shell.names, launcher);
    config_add(&shell.layer, KEY_WORKING_DIRECTORY, folder, (Origin){LAYER_LAUNCHER, NULL});
    return command_shell(&shell, error);
}

static bool open_window(const Invocation *invocation, const char *launcher, const Entry *terminal,
                        Error *error)
{
    autolist words = {0};
    if (!self_open_command(invocation->machine, launcher, &words, error))
        return false;
    list_add(&words, "--here");
    if (invocation->language != NULL)
        LIST_ADD(&words, "--lang", invocation->language);
    if (list_value(&invocation->machine->environment, "TMUX") != NULL &&
        config_last(&invocation->layer, KEY_TERMINAL) == NULL)
        return window_open_in_tmux(invocation->machine, &words, error);
    return (sandbox_system == SYSTEM_MACOS ? macos_window_open : linux_window_open)(
        invocation->machine, terminal ? terminal->value : NULL, &words, error);
}

static int open_launcher(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *launcher =
        launcher_find(machine->config_folder, invocation->names.items[0], error);
    AUTO(layers_free) Layers layers = {0};
    if (launcher == NULL || !layers_read_shared(&layers, machine->config_folder, error) ||
        !launcher_read(machine->config_folder, launcher, &layers.launcher, error))
        return STATUS_FAILURE;

    /* On Linux, a new window asks for the folder itself. macOS has a dialog for that. */
    autofree char *folder = NULL;
    if (invocation->here != NULL || sandbox_system == SYSTEM_MACOS) {
        const Entry *saved = find_setting(invocation, &layers, KEY_WORKING_DIRECTORY);
        folder = saved ? entry_path(machine, saved, NULL, error)
                       : ask_workspace(machine, launcher, &layers.launcher, error);
        if (folder == NULL)
            return error->lines.count > 0 ? STATUS_FAILURE : STATUS_CANCELLED;
    }
    if (invocation->here != NULL)
        return open_here(machine, launcher, folder, error);
    const Entry *terminal = find_setting(invocation, &layers, KEY_TERMINAL);
    return open_window(invocation, launcher, terminal, error) ? 0 : STATUS_FAILURE;
}

int command_open(const Invocation *invocation, Error *error)
{
    const int status = open_launcher(invocation, error);
    if (error->lines.count > 0 && invocation->hold != NULL && question_possible()) {
        say_error(error);
        error_free(error);
        free(question_ask(_("Press Enter to close this window.")));
    }
    return status;
}
