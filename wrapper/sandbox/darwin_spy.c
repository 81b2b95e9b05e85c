/*
 * Seatbelt logs each denial as "Sandbox: NAME(PID) deny(1) OPERATION TARGET", with our tag
 * behind.
 */
#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "wrapper/init/protocol.h"
#include "wrapper/sandbox/spy.h"

static void look_at(const Spy *spy, char *line)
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
    if (spy_suspects(spy, path + 1, writes))
        spy_report(spy, program, path + 1, writes);
}

void *spy_run(void *context)
{
    const Spy *spy = context;
    FILE *log = fdopen(fcntl(spy->source, F_DUPFD_CLOEXEC, 0), "r");
    for (char line[SPY_LONGEST_REPORT]; log != NULL && fgets(line, sizeof line, log) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        /* As for a user who is no administrator. */
        if (text_starts(line, "log: "))
            message_send_text(spy->ends[1], MESSAGE_CANNOT_LISTEN, line);
        look_at(spy, line);
    }
    if (log != NULL)
        fclose(log);
    return NULL;
}
