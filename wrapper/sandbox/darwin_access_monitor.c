/* Seatbelt logs each denial as "Sandbox: NAME(PID) deny(1) OPERATION TARGET", then our tag. */
#include "base/text.h"
#include "wrapper/ipc/monitor_channel.h"
#include "wrapper/sandbox/access_monitor.h"

/* A hidden file is refused when its name is looked up, before it could be opened. */
static const char *const reads[] = {"file-read-data", "file-test-existence"};

static void judge_file(AccessMonitor *monitor, const char *program, const char *operation,
                       const char *path)
{
    const bool writes = text_starts(operation, "file-write");
    AUTO(denial_free) Denial denial = {0};
    if (*path != '/' || !(writes || TEXT_AMONG(operation, reads)) ||
        !denial_judge(access_monitor_scope(monitor), path, writes, &denial))
        return;
    denial.is_probe = denial_is_probe(&monitor->scope, denial.path);
    access_monitor_report(monitor->reports, program, &denial, -1);
}

static void judge_line(AccessMonitor *monitor, const char *line)
{
    const char *name = strstr(line, "Sandbox: ");
    const char *verdict = name ? strstr(name, ") deny(") : NULL;
    const char *rest = verdict ? strchr(verdict + strlen(") deny("), ' ') : NULL;
    if (rest++ == NULL)
        return;
    name += strlen("Sandbox: ");
    autofree char *program = xstrndup(name, (size_t)(verdict - name));
    if (strrchr(program, '(') != NULL)
        *strrchr(program, '(') = '\0';
    autofree char *operation = xstrndup(rest, strcspn(rest, " "));
    const char *target = rest + strlen(operation) + (rest[strlen(operation)] == ' ');
    autofree char *other = xasprintf("%s: %s", program, rest);
    if (text_starts(operation, "file-"))
        judge_file(monitor, program, operation, target);
    else if (poll(&(struct pollfd){monitor->reports, POLLOUT, 0}, 1, 0) > 0)
        message_send_text(monitor->reports, FROM_MONITOR_DENIED_OTHER, other);
}

void *access_monitor_run(void *context)
{
    AccessMonitor *monitor = context;
    FILE *log = fdopen(fcntl(monitor->source, F_DUPFD_CLOEXEC, 0), "r");
    for (char line[ACCESS_MONITOR_MAX_REPORT_BYTES];
         log != NULL && fgets(line, sizeof line, log) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        /* log(1) reports its own errors so, as when the user is no administrator. */
        if (text_starts(line, "log: "))
            message_send_text(monitor->reports, FROM_MONITOR_FAILED, line);
        judge_line(monitor, line);
    }
    if (log != NULL)
        fclose(log);
    return NULL;
}
