/*
 * The Linux back end: bubblewrap makes the namespaces, a helper the mounts, and init the
 * filters.
 */
#include "wrapper/sandbox/sandbox.h"

#include <sys/socket.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/process.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/mounts/linux_guard.h"
#include "wrapper/sandbox/access_monitor.h"
#include "wrapper/sandbox/linux_bwrap.h"

enum {
    MAX_SOCKET_BYTES = 64 << 20,
    PEER_PIDFD = 77 /* SO_PEERPIDFD, which older headers lack */
};

struct Sandbox {
    Bwrap bwrap;
    Guard guard;
    AccessMonitor monitor;
    int mounts; /* the namespace */
};

const bool sandbox_can_change = true;

const System sandbox_system = SYSTEM_LINUX;

static List bound_sockets(void)
{
    autofree char *text = file_read("/proc/net/unix", MAX_SOCKET_BYTES, NULL);
    autolist lines = list_split(text ? text : "", "\n");
    List paths = {0};
    EACH(line, &lines) {
        const char *path = strstr(*line, " /");
        struct stat status;
        if (path != NULL && !list_has(&paths, ++path) && stat(path, &status) == 0 &&
            S_ISSOCK(status.st_mode))
            list_add(&paths, path);
    }
    return paths;
}

BackendInfo sandbox_backend_info(bool nesting)
{
    BackendInfo backend = plan_backend_info(geteuid());
    backend.shares_abstract_sockets = !landlock_closes_abstract_sockets();
    if (nesting || !landlock_closes_path_sockets())
        backend.exposed_sockets = bound_sockets();
    return backend;
}

/* Namespaces do nest. Where a sandbox forbids them, bwrap_explain() says so. */
bool sandbox_is_confined(void)
{
    return false;
}

const char *sandbox_enclosing(void)
{
    return access(PLAN_SESSION_FOLDER "/" SESSION_SCOPE, F_OK) == 0 ? PLAN_SESSION_FOLDER : NULL;
}

/* Receives the next message of init's start, and its descriptor if `fd` is not NULL. */
static bool expect(Bwrap *bwrap, int kind, int *fd, Error *error)
{
    automessage message = {.fd = -1};
    const bool alive = bwrap_await_message(bwrap);
    /* An init that gives up says so, and bubblewrap then ends at once. */
    const bool received = poll(&(struct pollfd){bwrap->channel, POLLIN, 0}, 1, 0) > 0 &&
                          message_receive(bwrap->channel, &message);
    if (received && message.kind != kind)
        return fail(error, _("cannot restrict the sandbox's system calls: %s"),
                    translate_errno(message.value));
    if (!received || !alive)
        return bwrap_explain(bwrap, error);
    if (fd != NULL)
        *fd = message_take_descriptor(&message);
    return true;
}

/* If these fail, init is gone, and the wait for its answer will say why. */
static void send_services(const Scope *scope, int channel)
{
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_SERVICE && rule->zone == ZONE_READ_ONLY &&
            zone_is_readable(scope_decide(scope, rule->path).zone))
            message_send_text(channel, TO_INIT_SERVICE, rule->path);
    message_send(channel, TO_INIT_MOUNTED, 0);
}

Sandbox *sandbox_open(const Scope *scope, const char *binary, Error *error)
{
    autolist options = plan_bwrap_options(scope->network);
    Bwrap bwrap;
    if (!bwrap_start(&bwrap, &options, binary, error))
        return NULL;
    message_send(bwrap.channel, TO_INIT_CONFINE,
                 (scope->nesting ? CONFINE_NESTING : 0) |
                     (scope->monitors_access ? CONFINE_MONITOR : 0));
    Sandbox *sandbox = xmalloc(sizeof *sandbox);
    *sandbox = (Sandbox){bwrap, {-1, -1}, ACCESS_MONITOR_NONE, -1};
    return sandbox;
}

bool sandbox_start(Sandbox *sandbox, const Scope *scope, const Session *session, Error *error)
{
    autoplan plan = plan_make(scope, session);
    Bwrap *bwrap = &sandbox->bwrap;
    int listener = -1;
    if (!guard_open(&sandbox->guard, scope, &plan, NULL, error) ||
        !expect(bwrap, FROM_INIT_MOUNTS, &sandbox->mounts, error) ||
        !guard_start(&sandbox->guard, &plan, sandbox->mounts, error) ||
        (scope->monitors_access && !expect(bwrap, FROM_INIT_MONITOR, &listener, error)))
        return false;
    if (scope->monitors_access && !access_monitor_start(&sandbox->monitor, scope, listener))
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    send_services(scope, bwrap->channel);
    return expect(bwrap, FROM_INIT_READY, NULL, error);
}

int sandbox_denials(const Sandbox *sandbox)
{
    return sandbox->monitor.ends[0];
}

/* A new guard makes the change, and relieves the old one. */
bool sandbox_change(Sandbox *sandbox, const Scope *scope, const Session *session, const char *path,
                    Error *error)
{
    autoplan plan = plan_make_with(scope, session, path);
    Guard relief;
    /* By the old scope, a mount that has become writable would be one to seal. */
    const pid_t old = sandbox->guard.pid;
    if (old > 0)
        kill(old, SIGSTOP);
    const bool relieved = guard_open(&relief, scope, &plan, path, error) &&
                          guard_start(&relief, &plan, sandbox->mounts, error);
    /* The supervisor goes on reading the same descriptor. */
    if (relieved)
        dup2(relief.channel, sandbox->guard.channel);
    if (old > 0)
        kill(old, relieved ? SIGKILL : SIGCONT);
    if (!relieved)
        return false;
    close(relief.channel);
    process_wait(old);
    sandbox->guard.pid = relief.pid;
    access_monitor_update(&sandbox->monitor, scope);
    return true;
}

List sandbox_programs(const Sandbox *sandbox)
{
    (void)sandbox;
    return (List){0};
}

/* If so, its number may be another's by now. Before Linux 6.5, that cannot be told. */
static bool has_peer_ended(int fd)
{
    autoclose int process = -1;
    if (getsockopt(fd, SOL_SOCKET, PEER_PIDFD, &process, &(socklen_t){sizeof process}) != 0)
        return errno != ENOPROTOOPT;
    return poll(&(struct pollfd){process, POLLIN, 0}, 1, 0) != 0;
}

bool sandbox_peer_is_unconfined(int fd)
{
    struct ucred peer;
    struct stat theirs;
    struct stat ours;
    if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0 ||
        peer.uid != geteuid())
        return false;
    autofree char *path = xasprintf("/proc/%d/ns/user", peer.pid);
    return stat(path, &theirs) == 0 && stat("/proc/self/ns/user", &ours) == 0 &&
           file_is_same(&theirs, &ours) && !has_peer_ended(fd);
}

int sandbox_guard(const Sandbox *sandbox)
{
    return sandbox->guard.channel;
}

/* The gate confines itself. */
List sandbox_for_gate(const char *binary)
{
    List command = {0};
    list_add(&command, binary);
    return command;
}

int sandbox_channel(const Sandbox *sandbox)
{
    return sandbox->bwrap.channel;
}

void sandbox_end(Sandbox *sandbox, int grace)
{
    message_send(sandbox->bwrap.channel, TO_INIT_END, grace);
    bwrap_wait(&sandbox->bwrap);
    guard_dismiss(&sandbox->guard);
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox == NULL)
        return;
    /* An init that has no command yet ends with its channel. */
    close_descriptor(&sandbox->bwrap.channel);
    bwrap_wait(&sandbox->bwrap);
    close_descriptor(&sandbox->mounts);
    guard_wait(&sandbox->guard);
    access_monitor_finish(&sandbox->monitor);
    free(sandbox);
}
