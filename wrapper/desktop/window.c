#include "wrapper/desktop/window.h"

#include <sys/wait.h>

#include "banner/catalogue.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/store/trusted_program.h"

/* A program runs until its window closes, so scopeshelf waits only briefly for it to fail. */
enum {
    FAILURE_MILLISECONDS = 1000,
    STEP_MILLISECONDS = 20
};

bool window_may_use(const Machine *machine, const char *terminal, Error *error)
{
    AUTO(taint_log_free) TaintLog taint_log = {0};
    return taint_log_read(machine, &taint_log, error) &&
           (!taint_is_on_path(&taint_log, terminal) ||
            fail(error, _("cannot use the terminal %s: a sandbox could have written it"),
                 terminal));
}

static bool has_failed_at_once(pid_t child)
{
    int status = 0;
    for (int waited = 0; waited < FAILURE_MILLISECONDS && waitpid(child, &status, WNOHANG) == 0;
         waited += STEP_MILLISECONDS)
        poll(NULL, 0, STEP_MILLISECONDS);
    return status != 0;
}

static bool start(const List *command, const List *environment, Error *error)
{
    autoclose int error_output = scratch_open();
    const Process process = {
        command, environment, {[STDERR_FILENO] = error_output}, .detached = true};
    const pid_t child = error_output >= 0 ? process_start(&process) : -1;
    if (child < 0)
        return fail(error, _("cannot run %s: %s"), command->items[0], translate_errno(errno));
    if (!has_failed_at_once(child))
        return true;
    autofree char *text = scratch_read(error_output);
    fail(error, _("%s opened no window"), command->items[0]);
    return advise_lines(error, text);
}

bool window_start(const Machine *machine, const List *command, Error *error)
{
    return start(command, &machine->environment, error);
}

/* The program, and what it starts in turn, come only from folders that no sandbox could write. */
static bool start_from_path(const Machine *machine, const List *words, Error *error)
{
    AUTO(taint_log_free) TaintLog taint_log = {0};
    autotrusted program = {0};
    return taint_log_read(machine, &taint_log, error) &&
           trusted_program_find(machine, &taint_log, words, &program, error) &&
           start(&program.arguments, &program.environment, error);
}

bool window_open_url(const Machine *machine, const char *url, Error *error)
{
    const char *chosen = list_value(&machine->environment, "BROWSER");
    autofree char *first = xstrndup(chosen ? chosen : "", chosen ? strcspn(chosen, ":") : 0);
    autolist words = list_split(first, " ");
    list_remove(&words, "%s");
    if (words.count == 0)
        list_add(&words, system_selected() == SYSTEM_MACOS ? "/usr/bin/open" : "xdg-open");
    list_add(&words, url);
    return start_from_path(machine, &words, error);
}

bool window_open_in_tmux(const Machine *machine, const List *words, Error *error)
{
    autolist command = {0};
    LIST_ADD(&command, "tmux", "new-window", "--");
    /* For tmux, a final semicolon ends a command. */
    EACH(word, words)
        list_take(&command, text_ends(*word, ";")
                                ? xasprintf("%.*s\\;", (int)strlen(*word) - 1, *word)
                                : xstrdup(*word));
    return start_from_path(machine, &command, error);
}
