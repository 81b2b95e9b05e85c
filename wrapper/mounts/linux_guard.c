#include "wrapper/mounts/linux_guard.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "base/schedule.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/mounts/linux_change.h"
#include "wrapper/mounts/linux_confine.h"
#include "wrapper/mounts/linux_repair.h"

typedef struct {
    Namespaces namespaces;
    Buffer incoming;   /* the part of the next order that has arrived */
    GuardOrder *order; /* the one in force */
    Repairs repairs;
} Guard;

static void answer(MountResult result)
{
    autofree char *path = xstrdup(result.path);
    message_send_whole(GUARD_ORDERS, &(Message){FROM_GUARD_DONE, result.error, path, -1});
}

/* Reads only once, so that a supervisor that is stopped halfway holds up no repair. */
static bool receive_part(Guard *guard)
{
    char bytes[65536];
    const ssize_t got = read(GUARD_ORDERS, bytes, sizeof bytes);
    if (got > 0)
        buffer_append(&guard->incoming, bytes, (size_t)got);
    return got > 0;
}

static MountResult start(Guard *guard)
{
    /* Each mount takes a descriptor. */
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    umask(0);
    /* A path whose mount has fallen off is open until this process gets to run. */
    schedule_time_slice(TIME_SLICE_SHORT);
    prctl(PR_SET_NAME, "scopeshelf-guard");
    fcntl(GUARD_REPORTS, F_SETFL, O_NONBLOCK);

    automessage first = {.fd = -1};
    if (!guard_limit_calls() || !message_receive(GUARD_ORDERS, &first) ||
        !namespaces_open(&guard->namespaces, message_take_descriptor(&first)) ||
        !guard_limit_privileges())
        return (MountResult){errno != 0 ? errno : EIO, NULL};
    while ((guard->order = guard_order_unpack(&guard->incoming)) == NULL)
        if (!receive_part(guard))
            return (MountResult){EIO, NULL};
    const MountResult result = mounts_attach(&guard->order->plan, &guard->namespaces);
    if (result.error != 0)
        return result;
    mounts_seal_new(&guard->order->plan, &guard->namespaces);
    /* inotify must be set up before the command starts, or its first writes would be missed. */
    guard->repairs = (Repairs){&guard->namespaces, .inotify = inotify_open()};
    return (MountResult){repairs_run(&guard->repairs, guard->order) ? 0 : EIO, NULL};
}

/* Carries out the next order if it is complete. False if the guard cannot go on. */
static bool change(Guard *guard)
{
    AUTO(guard_order_free) GuardOrder *order = guard_order_unpack(&guard->incoming);
    if (order == NULL)
        return true;
    const MountResult result = order->changed
                                   ? mounts_change(guard->order, order, &guard->namespaces)
                                   : mounts_take_step(order->plan.items, &guard->namespaces);
    if (result.error == 0 && order->changed != NULL) {
        GuardOrder *previous = guard->order;
        guard->order = order;
        order = previous;
        old_views_update(&guard->namespaces.old_views, guard->order);
        mounts_seal_new(&guard->order->plan, &guard->namespaces);
        if (!repairs_run(&guard->repairs, guard->order))
            return false;
    }
    answer(result);
    return true;
}

static void serve(Guard *guard)
{
    struct pollfd ready[] = {{GUARD_ORDERS, POLLIN, 0},
                             {guard->namespaces.mountinfo, POLLPRI, 0},
                             {guard->repairs.inotify.fd, POLLIN, 0},
                             {GUARD_REPORTS, POLLIN, 0}};
    int passes = 0; /* over the list of mounts. One that has begun may have missed a change */
    for (bool goes_on = true; goes_on;) {
        poll(ready, COUNT(ready), passes > 0 ? 0 : repairs_timeout(&guard->repairs));
        /* This comes first, so that the sandbox's last acts are handled before the guard ends. */
        goes_on = repairs_handle_events(&guard->repairs, guard->order) &&
                  (ready[0].revents == 0 || (receive_part(guard) && change(guard)));
        if (goes_on && ready[1].revents != 0 &&
            !mounts_are_in_view(&guard->order->plan, &guard->namespaces))
            _exit(STATUS_FAILURE);
        passes = MIN(passes + (ready[1].revents != 0), 2);
        if (goes_on && passes > 0 && !mounts_seal_next(&guard->order->plan, &guard->namespaces))
            passes--;
        char requests[64];
        if (goes_on && ready[3].revents != 0 && read(GUARD_REPORTS, requests, sizeof requests) > 0)
            mounts_refresh(&guard->order->plan, &guard->namespaces);
    }
}

void guard_main(void)
{
    Guard guard = {0};
    const MountResult result = start(&guard);
    answer(result);
    if (result.error != 0)
        _exit(STATUS_FAILURE);
    serve(&guard);
    /* The supervisor need not wait while this process's exit takes the mounts down. */
    shutdown(GUARD_REPORTS, SHUT_WR);
    inotify_close(&guard.repairs.inotify);
    _exit(0);
}
