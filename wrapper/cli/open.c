#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/question.h"
#include "wrapper/cli/ask_workspace.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/merge.h"
#include "wrapper/desktop/self.h"
#include "wrapper/desktop/window.h"
#include "wrapper/policy/entries.h"
#include "wrapper/sandbox/sandbox.h"

enum {
    STATUS_CANCELLED = 1
};

typedef struct {
    const Invocation *invocation;
    char *launcher;
    Layers layers;
} Opening;

static void opening_free(Opening *opening)
{
    free(opening->launcher);
    layers_free(&opening->layers);
}

static const Entry *setting(const Opening *opening, Key key)
{
    const Config *const layers[] = {&opening->invocation->layer, &opening->layers.launcher,
                                    &opening->layers.settings};
    for (size_t i = 0; i < COUNT(layers); i++)
        if (config_last(layers[i], key) != NULL)
            return config_last(layers[i], key);
    return NULL;
}

static char *find_folder(const Opening *opening, Error *error)
{
    const Machine *machine = opening->invocation->machine;
    const Entry *saved = setting(opening, KEY_WORKING_DIRECTORY);
    return saved ? entry_path(machine, saved, NULL, error)
                 : ask_workspace(machine, opening->launcher, &opening->layers.launcher, error);
}

static int status_without_folder(const Error *error)
{
    return error->lines.count > 0 ? STATUS_FAILURE : STATUS_CANCELLED;
}

/*
 * As if the user had gone to the folder: its project file applies, and none where the
 * window began.
 */
static int open_here(const Opening *opening, Error *error)
{
    autofree char *folder = find_folder(opening, error);
    if (folder == NULL)
        return status_without_folder(error);
    Machine there = *opening->invocation->machine;
    there.current_folder = folder;
    AUTO(invocation_free) Invocation shell = {.machine = &there};
    list_add(&shell.names, opening->launcher);
    config_add(&shell.layer, KEY_WORKING_DIRECTORY, folder, (Origin){LAYER_LAUNCHER, NULL});
    return command_shell(&shell, error);
}

static int open_window(const Opening *opening, Error *error)
{
    const Machine *machine = opening->invocation->machine;
    const bool on_macos = sandbox_system == SYSTEM_MACOS;
    autofree char *folder = on_macos ? find_folder(opening, error) : NULL;
    if (on_macos && folder == NULL)
        return status_without_folder(error);

    autolist words = {0};
    if (!self_open_command(machine, opening->launcher, &words, error))
        return STATUS_FAILURE;
    list_add(&words, "--here");
    if (opening->invocation->language != NULL)
        LIST_ADD(&words, "--lang", opening->invocation->language);
    const Entry *terminal = setting(opening, KEY_TERMINAL);
    return (on_macos ? macos_window_open
                     : linux_window_open)(machine, terminal ? terminal->value : NULL, &words, error)
               ? 0
               : STATUS_FAILURE;
}

static int open_launcher(const Invocation *invocation, Error *error)
{
    const char *config_folder = invocation->machine->config_folder;
    AUTO(opening_free)
    Opening opening = {.invocation = invocation,
                       .launcher = launcher_find(config_folder, invocation->names.items[0], error)};
    if (opening.launcher == NULL || !layers_read_shared(&opening.layers, config_folder, error) ||
        !launcher_read(config_folder, opening.launcher, &opening.layers.launcher, error))
        return STATUS_FAILURE;
    return (invocation->here ? open_here : open_window)(&opening, error);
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
