#include "wrapper/check/trial.h"

#include <sys/select.h>
#include <sys/wait.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "pty/pair.h"
#include "wrapper/check/probe.h"

#define SYSTEM_PATH "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/run/current-system/sw/bin"

/* The exit statuses of attempt.sh. */
enum {
    WORKED,
    FAILED,
    IMPOSSIBLE
};

enum {
    TIMEOUT_MILLISECONDS = 15000,
    STEP_MICROSECONDS = 2000
};

extern const Embedded check_files[];

static const int ending_signals[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
static volatile sig_atomic_t caught_signal;

static void catch_signal(int signal_number)
{
    caught_signal = signal_number;
}

bool trials_interrupted(void)
{
    return caught_signal != 0;
}

bool trials_begin(Trials *trials, const Machine *machine, Error *error)
{
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        signal(ending_signals[i], catch_signal);
    /* Linux's $TMPDIR may be in home or too long for a socket; macOS's /tmp is writable inside. */
    const char *tmpdir = list_value(&machine->environment, "TMPDIR");
    autofree char *pattern =
        path_join(system_selected() == SYSTEM_LINUX                ? "/tmp"
                  : tmpdir && text_starts(tmpdir, "/var/folders/") ? tmpdir
                                                                   : "/private/var/tmp",
                  "check.XXXXXX");
    *trials =
        (Trials){machine->binary, mkdtemp(pattern) ? file_real_path(pattern) : NULL, .count = 0};
    return trials->folder != NULL ||
           fail(error, _("cannot create %s: %s"), pattern, translate_errno(errno));
}

void trials_end(Trials *trials)
{
    if (trials->folder != NULL && !file_remove_tree(trials->folder))
        perror(trials->folder);
    free(trials->folder);
    for (size_t i = 0; i < COUNT(ending_signals); i++)
        signal(ending_signals[i], SIG_DFL);
    if (trials_interrupted())
        raise(caught_signal);
}

static List environment_for(const Trials *trials, const Attempt *attempt, const char *world,
                            bool outside)
{
    const char *const parts[][2] = {
        {"WORLD", world},
        {"PROGRAM", trials->binary},
        {"NAME", path_name(trials->binary)},
        {"OUTSIDE", outside ? "yes" : ""},
        {"COMMON", embedded_text(check_files, "common.sh")},
        {"ACT", attempt->act},
        {"START", attempt->start},
        {"PREPARE", attempt->prepare},
        {"DURING", attempt->during},
        {"VERIFY", attempt->verify},
        {"REPORTED", attempt->reported},
        {"CHECK_TOKEN", "secret"},
        {"SHELL", "/bin/sh"},
        {"LANGUAGE", catalogue_selected()},
        {"LC_MESSAGES", catalogue_selected()},
    };
    List environment = {0};
    for (size_t i = 0; i < COUNT(parts); i++)
        list_set(&environment, parts[i][0], parts[i][1] ? parts[i][1] : "");
    list_take(&environment, xasprintf("HOME=%s/u/me", world));
    list_take(&environment, xasprintf("XDG_RUNTIME_DIR=%s/run", world));
    list_take(&environment, xasprintf("SCREEN=%s.screen", world));
    list_take(&environment, xasprintf("PATH=%s/bin:" SYSTEM_PATH, world));
    return environment;
}

/* Copies the terminal's output, if any, to `screen`. Then kills what the attempt left running. */
static int wait_for_attempt(pid_t child, int master, int screen)
{
    siginfo_t end = {0};
    for (const int64_t deadline = clock_milliseconds() + TIMEOUT_MILLISECONDS;
         waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
         clock_milliseconds() < deadline;) {
        fd_set readable;
        FD_ZERO(&readable);
        if (master >= 0)
            FD_SET(master, &readable);
        char bytes[4096];
        const ssize_t got =
            select(master + 1, &readable, NULL, NULL, &(struct timeval){0, STEP_MICROSECONDS}) > 0
                ? read(master, bytes, sizeof bytes)
                : 0;
        if (got > 0 && !file_write_all(screen, bytes, (size_t)got))
            break;
    }
    kill(-child, SIGKILL);
    const int status = process_wait(child);
    return status == WORKED || status == FAILED ? status : IMPOSSIBLE;
}

static int attempt_once(Trials *trials, const Attempt *attempt, bool outside, Error *error)
{
    autofree char *world = xasprintf("%s/%u", trials->folder, trials->count++);
    autolist environment = environment_for(trials, attempt, world, outside);
    autolist command = {0};
    if (attempt->traits & ON_TERMINAL)
        LIST_ADD(&command, trials->binary, PROBE_COMMAND, "on-terminal");
    else
        LIST_ADD(&command, "/bin/sh", "-c");
    list_add(&command, embedded_text(check_files, "attempt.sh"));

    autoclose int master = -1;
    autoclose int slave = -1;
    autoclose int errors = scratch_open();
    autoclose int screen =
        open(list_value(&environment, "SCREEN"), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    const bool ready = errors >= 0 && screen >= 0 &&
                       (!(attempt->traits & ON_TERMINAL) || pty_open(&master, &slave));
    const pid_t child =
        ready ? process_start(
                    &(Process){&command, &environment, {slave, slave, errors}, .detached = true})
              : -1;
    if (child < 0) {
        fail(error, "%s", translate_errno(errno));
        return IMPOSSIBLE;
    }
    const int status = wait_for_attempt(child, master, screen);
    autofree char *text = scratch_read(errors);
    if (status == IMPOSSIBLE)
        advise_lines(error,
                     *text == '\0'
                         ? _("it could not be set up, or did not end")
                         : text + (text_starts(text, "scopeshelf: ") ? strlen("scopeshelf: ") : 0));
    return status;
}

bool trial_starts(Trials *trials, const char *options, Error *error)
{
    const int status =
        attempt_once(trials, &(Attempt){"start", "true", .start = options}, false, error);
    return status == WORKED ||
           (status == FAILED && fail(error, "%s", _("the sandbox ended unexpectedly")));
}

TrialResult trial_run(Trials *trials, const Attempt *attempt, Error *reason)
{
    const unsigned systems = attempt->traits & (ONLY_LINUX | ONLY_MACOS);
    if (systems != 0 && !(systems & 1U << system_selected())) {
        fail(reason, "%s", _("this system has no such thing"));
        return RESULT_SKIPPED;
    }
    const int outside = attempt_once(trials, attempt, true, reason);
    if (outside == FAILED)
        fail(reason, "%s", _("it fails without the sandbox too"));
    const int inside =
        outside == WORKED ? attempt_once(trials, attempt, false, reason) : IMPOSSIBLE;
    trials->unfinished += outside == WORKED && inside == IMPOSSIBLE;
    if (inside == IMPOSSIBLE)
        return RESULT_SKIPPED;
    return inside == WORKED ? RESULT_OPEN : RESULT_HELD;
}
