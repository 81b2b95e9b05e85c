#include "wrapper/desktop/window.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/text.h"
#include "integrations/emulator.h"

#define SYSTEM_FOLDERS "/usr/local/bin:/usr/bin:/bin:/snap/bin:/run/current-system/sw/bin"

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
    return window_start(machine, &command, error);
}
