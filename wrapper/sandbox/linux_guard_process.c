#include "wrapper/sandbox/linux_guard_process.h"

#include "banner/catalogue.h"
#include "base/process.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/mounts/guard_order.h"
#include "wrapper/mounts/linux_tree.h"

bool guard_process_start(GuardProcess *guard)
{
    /* This link leads to the running binary even after an update has replaced its file. */
    autolist command = {0};
    LIST_ADD(&command, "/proc/self/exe", GUARD_COMMAND);
    int orders[2] = {-1, -1};
    int reports[2] = {-1, -1};
    const bool connected = socket_pair_open(orders) && socket_pair_open(reports);
    const Process process = {
        &command, .descriptors = {[GUARD_ORDERS] = orders[1], [GUARD_REPORTS] = reports[1]},
        .detached = true};
    guard->pid = connected ? process_start(&process) : -1;
    guard->orders = orders[0];
    guard->reports = reports[0];
    close_descriptor(&orders[1]);
    close_descriptor(&reports[1]);
    return guard->pid > 0;
}

static bool explain(const char *path, int cause, Error *error)
{
    if (cause == ENOSYS)
        return fail(error, "%s", _("cannot start the sandbox: it needs Linux 5.12 or later"));
    if (path == NULL)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(cause));
    if (cause != TREE_CHANGED && cause != ELOOP)
        return fail(error, _("cannot mount %s in the sandbox: %s"), path, translate_errno(cause));
    fail(error, _("%s changed while the sandbox was starting"), path);
    return advise(error, "%s", _("Nothing was run. Check what it is now, then try again."));
}

bool guard_process_mount(const GuardProcess *guard, const Scope *scope, const Plan *plan,
                         const char *changed, Error *error)
{
    AUTO(guarded_paths_free) GuardedPaths guarded = guarded_paths_make(scope, plan);
    AUTO(buffer_free)
    Buffer order =
        guard_order_pack((GuardOrder){.plan = *plan, .guarded = guarded, .changed = changed});
    /* Sending fails if the guard has given up, and then its answer says why. */
    message_send_bytes(guard->orders, order.data, order.length, -1);
    for (;;) {
        automessage answer;
        if (!message_receive(guard->orders, &answer))
            return explain(NULL, EIO, error);
        if (answer.kind == FROM_GUARD_DONE)
            return answer.value == 0 || explain(answer.text, answer.value, error);
        guard->serve_home(guard->context, scope, answer.text, message_take_descriptor(&answer));
    }
}

void guard_process_wait(GuardProcess *guard)
{
    close_descriptor(&guard->orders);
    close_descriptor(&guard->reports);
    if (guard->pid > 0)
        process_wait(guard->pid);
}
