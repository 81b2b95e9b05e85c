#include "wrapper/sandbox/access_monitor.h"

#include <stdatomic.h>

#include "base/process.h"
#include "base/text.h"
#include "wrapper/ipc/monitor_channel.h"

int access_monitor_open_reports(int ends[2])
{
    return ends[0] >= 0 || (socket_pair_open(ends) && fcntl(ends[1], F_SETFL, O_NONBLOCK) == 0)
               ? ends[1]
               : -1;
}

bool access_monitor_start(AccessMonitor *monitor, const Scope *scope, int source, int ends[2])
{
    monitor->scope = scope_copy_paths(scope);
    monitor->source = source;
    monitor->reports = access_monitor_open_reports(ends);
    if (source >= 0 && monitor->reports >= 0 &&
        thread_start(&monitor->thread, access_monitor_run, monitor))
        return true;
    close_descriptor(&monitor->source);
    return false;
}

static void free_scope(Scope *scope)
{
    if (scope != NULL)
        scope_free(scope);
    free(scope);
}

void access_monitor_update(AccessMonitor *monitor, const Scope *scope)
{
    if (monitor->source < 0)
        return;
    Scope *copy = xmalloc(sizeof *copy);
    *copy = scope_copy_paths(scope);
    free_scope(atomic_exchange(&monitor->newer, copy));
}

const Scope *access_monitor_scope(AccessMonitor *monitor)
{
    Scope *newer = atomic_exchange(&monitor->newer, NULL);
    if (newer != NULL)
        scope_swap_paths(&monitor->scope, newer);
    free_scope(newer);
    return &monitor->scope;
}

void access_monitor_report(int reports, const char *program, const Denial *denial, int client)
{
    program = program ? program : "?";
    autofree char *text =
        xasprintf("%.*s%s%s", (int)strcspn(program, "/\n"), program, denial->path, denial->asked);
    const int grant =
        text_equal(denial->grant, denial->path) ? DENIED_GRANT_PATH : DENIED_GRANT_PARENT;
    const int traits = (denial->writes ? DENIED_WRITE : 0) | (denial->grant ? grant : 0) |
                       (denial->is_probe ? DENIED_PROBE : 0) |
                       (denial->is_absent ? DENIED_ABSENT : 0) |
                       (int)(strlen(denial->path) << DENIED_BITS);
    if (strlen(text) < ACCESS_MONITOR_MAX_REPORT_BYTES &&
        poll(&(struct pollfd){reports, POLLOUT, 0}, 1, 0) > 0)
        message_send_whole(reports, &(Message){FROM_MONITOR_DENIED, traits, text, client});
}

void access_monitor_finish(AccessMonitor *monitor)
{
    if (monitor->source >= 0)
        pthread_join(monitor->thread, NULL);
    close_descriptor(&monitor->source);
    scope_free(&monitor->scope);
    free_scope(monitor->newer);
}
