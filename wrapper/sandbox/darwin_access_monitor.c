/* Seatbelt logs each denial as "Sandbox: NAME(PID) deny(1) OPERATION TARGET", then our tag. */
#include "base/text.h"
#include "wrapper/ipc/monitor_channel.h"
#include "wrapper/sandbox/access_monitor.h"

static void judge_line(AccessMonitor *monitor, char *line)
{
    const char *start = strstr(line, "Sandbox: ");
    char *verdict = start ? strstr(start, ") deny(") : NULL;
    const char *operation = verdict ? strstr(verdict, " file-") : NULL;
    const char *path = operation ? strchr(operation + 1, ' ') : NULL;
    if (path == NULL || path[1] != '/' ||
        !(text_starts(operation, " file-read-data ") || text_starts(operation, " file-write")))
        return;
    *verdict = '\0';
    start += strlen("Sandbox: ");
    autofree char *program =
        xstrndup(start, strrchr(start, '(') ? (size_t)(strrchr(start, '(') - start) : 0);
    const bool writes = text_starts(operation, " file-write");
    AUTO(denial_free) Denial denial = {0};
    if (!denial_judge(access_monitor_scope(monitor), path + 1, writes, &denial))
        return;
    denial.is_probe = denial_is_probe(&monitor->scope, denial.path);
    access_monitor_report(monitor->reports, program, &denial, -1);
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
