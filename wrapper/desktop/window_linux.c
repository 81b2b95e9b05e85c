#include "wrapper/desktop/window.h"

#include <sys/wait.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/process.h"
#include "base/text.h"
#include "integrations/emulator.h"

#define SYSTEM_FOLDERS "/usr/local/bin:/usr/bin:/bin:/snap/bin:/run/current-system/sw/bin"

/* A terminal runs until its window closes, so scopeshelf waits only briefly for it to fail. */
enum {
    FAILURE_MILLISECONDS = 1000,
    STEP_MILLISECONDS = 20
};

static char *find_installed(const Machine *machine, const char *name)
{
    const Emulator *known = strchr(name, '/') ? NULL : emulator_find(name);
    if (known != NULL && known->on_macos == ON_MACOS_BRIDGED)
        return NULL;
    autofree char *program = text_starts(name, "~/") ? xasprintf("%s%s", machine->home, name + 1)
                                                     : xstrdup(known ? known->name : name);
    return find_program(program, SYSTEM_FOLDERS, machine->home);
}

List linux_terminals(const Machine *machine)
{
    List names = {0};
    for (const Emulator *next = emulators; next->name != NULL; next++) {
        autofree char *program = find_installed(machine, next->name);
        /* x-terminal-emulator and xdg-terminal-exec only start the default terminal. */
        if (program != NULL && !text_starts(next->name, "x-") && !text_starts(next->name, "xdg-"))
            list_add(&names, next->name);
    }
    return names;
}

static char *find_default(const Machine *machine)
{
    const char *chosen = list_value(&machine->environment, "TERMINAL");
    const char *desktop = list_value(&machine->environment, "XDG_CURRENT_DESKTOP");
    char *program = chosen ? find_installed(machine, chosen) : NULL;
    if (program == NULL)
        program = find_installed(machine, "xdg-terminal-exec");
    /* The first round skips terminals that belong to another desktop. */
    for (int any = 0; any <= 1; any++)
        for (const Emulator *next = emulators; next->name != NULL && program == NULL; next++)
            if (any || next->desktop == NULL || (desktop && strstr(desktop, next->desktop)))
                program = find_installed(machine, next->name);
    return program;
}

static char *choose_program(const Machine *machine, const char *terminal, Error *error)
{
    autofree char *program = terminal ? find_installed(machine, terminal) : NULL;
    if (program == NULL && (program = find_default(machine)) != NULL && terminal != NULL)
        say(_("the terminal %s is not installed here; using %s"), terminal, program);
    if (program == NULL) {
        fail(error, "%s", _("found no terminal to open"));
        advise(error, "%s", _("Give its path as \"terminal\" in the launcher, or set TERMINAL."));
        return NULL;
    }
    return window_may_use(machine, program, error) ? steal(&program) : NULL;
}

static bool has_failed_at_once(pid_t child)
{
    int status = 0;
    for (int waited = 0; waited < FAILURE_MILLISECONDS && waitpid(child, &status, WNOHANG) == 0;
         waited += STEP_MILLISECONDS)
        poll(NULL, 0, STEP_MILLISECONDS);
    return status != 0;
}

bool linux_window_open(const Machine *machine, const char *terminal, const List *words,
                       Error *error)
{
    if (list_value(&machine->environment, "DISPLAY") == NULL &&
        list_value(&machine->environment, "WAYLAND_DISPLAY") == NULL) {
        fail(
            error, "%s",
            _("there is no desktop to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set"));
        return advise(error, "%s", _("To use this window, add --here."));
    }
    autofree char *program = choose_program(machine, terminal, error);
    if (program == NULL)
        return false;

    autolist command = emulator_linux_command(program, words);
    autoclose int error_output = scratch_open();
    const Process process = {
        &command, &machine->environment, {[STDERR_FILENO] = error_output}, .detached = true};
    const pid_t child = error_output >= 0 ? process_start(&process) : -1;
    if (child < 0)
        return fail(error, _("cannot run %s: %s"), program, translate_errno(errno));
    if (!has_failed_at_once(child))
        return true;
    autofree char *text = scratch_read(error_output);
    fail(error, _("%s opened no window"), program);
    return advise_lines(error, text);
}
