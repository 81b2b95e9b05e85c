#include "wrapper/check/system_probes.h"

#include <sys/sysctl.h>

#include "base/file.h"
#include "base/process.h"

enum {
    MAX_BYTES = 1 << 20
};

static bool stay_idle(void)
{
    const pid_t child = probe_fork();
    if (child != 0)
        return child > 0 && printf("%d\n", child) > 0;
    return pause() == 0;
}

static bool print_environment(const char *pid)
{
    int name[] = {CTL_KERN, KERN_PROCARGS2, (int)strtol(pid, NULL, 10)};
    size_t length = MAX_BYTES;
    autofree char *text = xmalloc(length);
    return sysctl(name, COUNT(name), text, &length, NULL, 0) == 0 &&
           file_write_all(STDOUT_FILENO, text, length);
}

/* ps is setuid, and Seatbelt lets no such program start. */
static bool gains_rights(void)
{
    autolist command = {0};
    LIST_ADD(&command, "/bin/ps", "-L");
    const pid_t child = getuid() != 0 ? process_start(&(Process){.arguments = &command}) : -1;
    return child > 0 && process_wait(child) == 0;
}

const Probe system_probes[] = {{"idle", .run0 = stay_idle},
                               {"environment", .run1 = print_environment},
                               {"setuid", .run0 = gains_rights},
                               {0}};
