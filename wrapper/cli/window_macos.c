#include "wrapper/cli/window.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "integrations/emulator.h"

/* Gives what the command printed, or NULL and its complaint. */
static char *run(const Host *host, const List *command, char **complaint)
{
    autoclose int output = scratch_open();
    autoclose int errors = scratch_open();
    const Process process = {command, &host->environment,
                             .descriptors = {[STDOUT_FILENO] = output, [STDERR_FILENO] = errors}};
    const pid_t child = output >= 0 && errors >= 0 ? process_start(&process) : -1;
    if (child > 0 && process_wait(child) == 0)
        return scratch_read(output);
    *complaint = child > 0 ? scratch_read(errors) : xstrdup(translate_errno(errno));
    return NULL;
}

static bool open_with(const Host *host, const List *command, const char *application, Error *error)
{
    autofree char *complaint = NULL;
    autofree char *output = run(host, command, &complaint);
    if (output != NULL)
        return true;
    if (applescript_error_number(complaint) != APPLESCRIPT_NOT_PERMITTED) {
        fail(error, _("%s opened no window"), application);
        return advise_lines(error, complaint);
    }
    fail(error, _("macOS does not allow controlling %s from here"), application);
    advise(error, "%s", _("Allow it in System Settings, under Privacy & Security, Automation."));
    return advise(error, "%s", _("To be asked again: tccutil reset AppleEvents"));
}

static bool type_into(const Host *host, const Emulator *emulator, const List *words, Error *error)
{
    autofree char *line = list_shell_line(words);
    if (strlen(line) > APPLESCRIPT_LONGEST_TYPED)
        return fail(error, _("this is too long to type into a terminal: %s"), line);
    autolist command = applescript_command(emulator->bridge, line);
    return open_with(host, &command, emulator->application, error);
}

/* By its name alone, macOS might pick a bundle that a sandbox has written. */
static char *find_application(const Host *host, const Emulator *emulator, const char *terminal)
{
    if (terminal != NULL && strchr(terminal, '/') != NULL)
        return path_join(host->home, terminal + (text_starts(terminal, "~/") ? 2 : 0));
    autofree char *own = xasprintf("%s/Applications/%s.app", host->home, emulator->application);
    return access(own, F_OK) == 0 ? steal(&own)
                                  : xasprintf("/Applications/%s.app", emulator->application);
}

List macos_terminals(const Host *host)
{
    List names = {0};
    for (const Emulator *next = emulators; next->name != NULL; next++) {
        autofree char *application = next->application ? find_application(host, next, NULL) : NULL;
        if (text_equal(next->name, "terminal") ||
            (application != NULL && access(application, F_OK) == 0))
            list_add(&names, next->name);
    }
    return names;
}

static bool start_with(const Host *host, const Emulator *emulator, const char *terminal,
                       const List *words, Error *error)
{
    autofree char *application = find_application(host, emulator, terminal);
    autolist command = emulator_macos_command(emulator, application, words);
    return window_may_use(host, application, error) &&
           open_with(host, &command, application, error);
}

bool macos_window_open(const Host *host, const char *terminal, const List *words, Error *error)
{
    const char *name = terminal ? terminal : list_value(&host->environment, "TERM_PROGRAM");
    const Emulator *emulator = name ? emulator_find(name) : NULL;
    if (emulator == NULL || emulator->on_macos == ON_MACOS_UNKNOWN) {
        if (terminal != NULL)
            say(_("there is no way to start a shell in %s; using Terminal"), terminal);
        emulator = emulator_find("terminal");
    }
    return emulator->on_macos == ON_MACOS_BRIDGED ? type_into(host, emulator, words, error)
                                                  : start_with(host, emulator, name, words, error);
}

char *macos_choose_folder(const Host *host, const char *prompt, Error *error)
{
    autolist command = applescript_command(BRIDGE_FOLDER, prompt);
    autofree char *complaint = NULL;
    autofree char *output = run(host, &command, &complaint);
    if (output != NULL && *output == '/') {
        output[strlen(output) - text_ends(output, "\n")] = '\0';
        return path_clean(output);
    }
    if (complaint == NULL || applescript_error_number(complaint) != APPLESCRIPT_CANCELLED) {
        fail(error, "%s", _("cannot show the folder dialog"));
        advise_lines(error, complaint ? complaint : "");
    }
    return NULL;
}
