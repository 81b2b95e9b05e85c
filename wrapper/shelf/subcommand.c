#include "wrapper/shelf/subcommand.h"

#include <sys/wait.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"

/* A command can hang, in a startup file that never ends or while macOS asks for a permission. */
enum {
    TIMEOUT_MILLISECONDS = 15000,
    STEP_MILLISECONDS = 5
};

char *subcommand_run(const Machine *machine, const char *const *words, const List *variables,
                     int *wait_status)
{
    *wait_status = -1;
    autolist command = {0};
    autolist environment = {0};
    LIST_ADD(&command, machine->binary, "--lang", catalogue_selected());
    list_add_all(&command, words);
    list_extend(&environment, &machine->environment);
    for (size_t i = 0; variables != NULL && i < variables->count; i++)
        list_assign(&environment, variables->items[i]);

    autoclose int output = scratch_open();
    const pid_t child =
        output < 0 ? -1
                   : process_start(
                         &(Process){&command, &environment, {0, output, output}, .detached = true});
    if (child < 0)
        return xasprintf(_("cannot run %s: %s"), machine->binary, translate_errno(errno));
    /* An undo takes as long as the workspace is large, and must not be left half done. */
    if (text_equal(words[0], "undo"))
        waitpid(child, wait_status, 0);
    for (const int64_t deadline = clock_milliseconds() + TIMEOUT_MILLISECONDS;
         waitpid(child, wait_status, WNOHANG) == 0; poll(NULL, 0, STEP_MILLISECONDS))
        if (clock_milliseconds() > deadline)
            kill(child, SIGKILL);
    return scratch_read(output);
}
