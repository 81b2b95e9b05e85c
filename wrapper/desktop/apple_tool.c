#include "wrapper/desktop/apple_tool.h"

#include "banner/catalogue.h"
#include "base/process.h"

char *apple_tool_run(const Machine *machine, const List *command, char **error_text)
{
    autoclose int output = scratch_open();
    autoclose int errors = scratch_open();
    const Process process = {command, &machine->environment,
                             .descriptors = {[STDOUT_FILENO] = output, [STDERR_FILENO] = errors}};
    const pid_t child = output >= 0 && errors >= 0 ? process_start(&process) : -1;
    if (child > 0 && process_wait(child) == 0)
        return scratch_read(output);
    *error_text = child > 0 ? scratch_read(errors) : xstrdup(translate_errno(errno));
    return NULL;
}

bool apple_tool_call(const Machine *machine, const List *command, Error *error)
{
    autofree char *error_text = NULL;
    autofree char *output = apple_tool_run(machine, command, &error_text);
    if (output != NULL)
        return true;
    fail(error, _("%s has failed"), command->items[0]);
    return advise_lines(error, error_text);
}
