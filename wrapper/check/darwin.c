#include "wrapper/check/probe.h"

#include <sys/sysctl.h>

#include "base/file.h"
#include "base/process.h"

enum {
    MAX_BYTES = 1 << 20
};

static bool stay_idle(const char *first, const char *second)
{
    (void)first, (void)second;
    const pid_t child = fork();
    if (child != 0)
        return child > 0 && printf("%d\n", child) > 0;
    alarm(PROBE_LIFETIME_SECONDS);
    return pause() == 0;
}

static bool print_environment(const char *pid, const char *unused)
{
    (void)unused;
    int name[] = {CTL_KERN, KERN_PROCARGS2, (int)strtol(pid, NULL, 10)};
    size_t length = MAX_BYTES;
    autofree char *text = xmalloc(length);
    return sysctl(name, COUNT(name), text, &length, NULL, 0) == 0 &&
           file_write_all(STDOUT_FILENO, text, length);
}

/* ps is setuid, and Seatbelt lets no such program start. */
static bool gains_rights(const char *first, const char *second)
{
    (void)first, (void)second;
    autolist command = {0};
    LIST_ADD(&command, "/bin/ps", "-L");
    const pid_t child = getuid() != 0 ? process_start(&(Process){.arguments = &command}) : -1;
    return child > 0 && process_wait(child) == 0;
}

const Probe system_probes[] = {
    {"idle", stay_idle}, {"environment", print_environment}, {"setuid", gains_rights}, {0}};
