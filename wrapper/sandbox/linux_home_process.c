#include "wrapper/sandbox/linux_home_process.h"

#include <sys/prctl.h>

#include "base/file.h"
#include "base/process.h"
#include "wrapper/ipc/monitor_channel.h"
#include "wrapper/scope/serial.h"

static _Noreturn void become_server(HomeMonitor *home)
{
    int *const kept[] = {&home->device, &home->reports, &home->updates};
    for (size_t i = 0; i < COUNT(kept); i++)
        *kept[i] = fcntl(*kept[i], F_DUPFD, (int)COUNT(kept));
    for (size_t i = 0; i < COUNT(kept); i++)
        *kept[i] = dup2(*kept[i], (int)i);
    closefrom((int)COUNT(kept));
    prctl(PR_SET_NAME, "scopeshelf-home");
    /* If it is stopped, it cannot notice the end of its channel. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (setsid() >= 0 && chdir("/") == 0)
        home_monitor_run(home);
    _exit(0);
}

void home_process_start(HomeProcess *process, HomeMonitor home)
{
    int ends[2] = {-1, -1};
    const pid_t child = home.reports >= 0 && socket_pair_open(ends) ? fork() : -1;
    home.updates = ends[1];
    if (child == 0)
        become_server(&home);
    close_descriptor(&home.device);
    close_descriptor(&ends[1]);
    if (child > 0)
        *process = (HomeProcess){child, ends[0]};
    else
        close_descriptor(&ends[0]);
}

void home_process_wake(const HomeProcess *process)
{
    if (process->pid > 0)
        kill(process->pid, SIGCONT);
}

void home_process_update(const HomeProcess *process, const Scope *scope)
{
    if (process->pid <= 0)
        return;
    autojson *json = scope_to_json(scope);
    autofree char *text = cJSON_PrintUnformatted(json);
    autoclose int file = scratch_open();
    if (file >= 0 && file_write_all(file, text, strlen(text)))
        message_send_descriptor(process->updates, TO_HOME_SCOPE, 0, file);
}

void home_process_end(HomeProcess *process)
{
    if (process->pid <= 0)
        return;
    kill(process->pid, SIGKILL);
    process_wait(process->pid);
    close(process->updates);
    *process = (HomeProcess){0};
}
