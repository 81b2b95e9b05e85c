#include "wrapper/desktop/window.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "integrations/emulator.h"
#include "wrapper/desktop/apple_tool.h"

#define APPLES_TERMINAL "/System/Applications/Utilities/Terminal.app"

static bool no_window(const char *application, const char *error_text, Error *error)
{
    fail(error, _("%s opened no window"), application);
    return advise_lines(error, error_text);
}

static bool open_with(const Machine *machine, const List *command, const char *application,
                      Error *error)
{
    autofree char *error_text = NULL;
    autofree char *output = apple_tool_run(machine, command, &error_text);
    return output != NULL || no_window(application, error_text, error);
}

/* Terminal runs a .command file without anyone's consent. It lies where no sandbox can write. */
static bool open_as_document(const Machine *machine, const char *line, Error *error)
{
    autofree char *path =
        xasprintf("%s/windows/%016jx.command", machine->state_folder, (uintmax_t)text_hash(line));
    autofree char *script = xasprintf("#!/bin/sh\nexec %s\n", line);
    autolist command = {0};
    LIST_ADD(&command, "/usr/bin/open", "-a", APPLES_TERMINAL, path);
    if (!file_save_program(path, script))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    return open_with(machine, &command, "Terminal", error);
}

static bool type_into(const Machine *machine, const Emulator *emulator, const List *words,
                      Error *error)
{
    autofree char *line = list_shell_line(words);
    if (strlen(line) > APPLESCRIPT_MAX_TYPED_BYTES)
        return open_as_document(machine, line, error);
    autolist command = applescript_command(emulator->bridge, line);
    autofree char *error_text = NULL;
    autofree char *output = apple_tool_run(machine, &command, &error_text);
    if (output != NULL)
        return true;
    if (applescript_error_number(error_text) != APPLESCRIPT_NOT_PERMITTED)
        return no_window(emulator->application, error_text, error);

    fail(error, _("macOS does not allow controlling %s from here"), emulator->application);
    advise(error, "%s", _("Allow it in System Settings, under Privacy & Security, Automation."));
    advise(error, "%s", _("To be asked again: tccutil reset AppleEvents"));
    if (!open_as_document(machine, line, error))
        return false;
    advise(error, "%s", _("The shell opens in Terminal, which needs no permission."));
    say_error(error);
    error_free(error);
    return true;
}

/* Returns a full path, because for a bare name macOS might pick a bundle that a sandbox wrote. */
static char *find_application(const Machine *machine, const Emulator *emulator,
                              const char *terminal)
{
    if (terminal != NULL && strchr(terminal, '/') != NULL)
        return path_join(machine->home, terminal + (text_starts(terminal, "~/") ? 2 : 0));
    autofree char *own = xasprintf("%s/Applications/%s.app", machine->home, emulator->application);
    return access(own, F_OK) == 0 ? steal(&own)
                                  : xasprintf("/Applications/%s.app", emulator->application);
}

List macos_terminals(const Machine *machine)
{
    List names = {0};
    for (const Emulator *next = emulators; next->name != NULL; next++) {
        autofree char *application =
            next->application ? find_application(machine, next, NULL) : NULL;
        if (text_equal(next->name, "terminal") ||
            (application != NULL && access(application, F_OK) == 0))
            list_add(&names, next->name);
    }
    return names;
}

bool macos_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error)
{
    const char *name = terminal ? terminal : list_value(&machine->environment, "TERM_PROGRAM");
    const Emulator *emulator = name ? emulator_find(name) : NULL;
    if (emulator == NULL || emulator->on_macos == ON_MACOS_UNKNOWN) {
        if (terminal != NULL)
            say(_("there is no way to start a shell in %s; using Terminal"), terminal);
        emulator = emulator_find("terminal");
    }
    if (emulator->on_macos == ON_MACOS_BRIDGED)
        return type_into(machine, emulator, words, error);
    autofree char *application = find_application(machine, emulator, name);
    autolist command = emulator_macos_command(emulator, application, words);
    return window_may_use(machine, application, error) &&
           open_with(machine, &command, application, error);
}

char *macos_choose_folder(const Machine *machine, const char *prompt, Error *error)
{
    autolist command = applescript_command(BRIDGE_FOLDER, prompt);
    autofree char *error_text = NULL;
    autofree char *output = apple_tool_run(machine, &command, &error_text);
    if (output != NULL && *output == '/') {
        output[strlen(output) - text_ends(output, "\n")] = '\0';
        return path_clean(output);
    }
    if (error_text == NULL || applescript_error_number(error_text) != APPLESCRIPT_CANCELLED) {
        fail(error, "%s", _("cannot show the folder dialog"));
        advise_lines(error, error_text ? error_text : "");
    }
    return NULL;
}
