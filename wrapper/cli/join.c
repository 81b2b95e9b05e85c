#include "banner/page.h"
#include "base/file.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/running.h"
#include "wrapper/supervisor/joined.h"

/* This window may be of another terminal than the first. */
static const char *const terminal_variables[] = {
    "TERM", "COLORTERM", "COLORFGBG", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "VTE_VERSION"};

int command_join(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    AUTO(running_free) RunningList all = running_list(machine);
    const Running *running = running_pick(&all, invocation->id, error);
    if (running == NULL)
        return STATUS_FAILURE;
    autoclose int channel = running->answers ? running_join(machine, running->id) : -1;
    if (channel < 0)
        return command_fail(error, _("the sandbox %s does not answer"), running->id);

    const Scope *scope = &running->scope;
    autofree char *here = file_real_path(".");
    const char *folder =
        here && scope_decide(scope, here).zone == ZONE_WRITABLE ? here : scope->folder;
    autolist variables = {0};
    list_set(&variables, "PWD", folder);
    for (size_t i = 0; i < COUNT(terminal_variables); i++) {
        const char *value = list_value(&machine->environment, terminal_variables[i]);
        if (value != NULL)
            list_set(&variables, terminal_variables[i], value);
    }
    const bool is_shell = invocation->program.count == 0;
    if (is_shell && isatty(STDERR_FILENO))
        say(_("joined the sandbox %s (%s). Its cards appear in its first window, and it ends with that"),
            running->id, scope->name);
    return joined_run(channel, scope,
                      (Handover){&invocation->program, &variables, folder, is_shell},
                      machine->hostname, error);
}
