#include "wrapper/init/darwin_session.h"

#include <libproc.h>

#include "base/alloc.h"

enum {
    MAX_PROCESSES = 100000
};

List session_programs(pid_t leader)
{
    autofree pid_t *pids = xcalloc(MAX_PROCESSES, sizeof *pids);
    const int count = proc_listallpids(pids, MAX_PROCESSES * sizeof *pids);
    List names = {0};
    char name[64];
    for (int i = 0; i < count; i++)
        if (pids[i] != leader && getsid(pids[i]) == leader &&
            proc_name(pids[i], name, sizeof name) > 0)
            list_add_new(&names, name);
    return names;
}

bool session_signal(pid_t leader, int signal_number)
{
    autofree pid_t *pids = xcalloc(MAX_PROCESSES, sizeof *pids);
    const int count = proc_listallpids(pids, MAX_PROCESSES * sizeof *pids);
    bool found = false;
    for (int i = 0; i < count; i++)
        if (pids[i] > 1 && pids[i] != leader && getsid(pids[i]) == leader)
            found |= kill(pids[i], signal_number) == 0;
    return found;
}
