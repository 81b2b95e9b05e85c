/* The Linux back end: bubblewrap makes the namespaces, the guard the mounts, init the filters. */
#include "wrapper/sandbox/sandbox.h"

#include <inttypes.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/limits/linux.h"
#include "wrapper/mounts/tmpfs.h"
#include "wrapper/sandbox/access_monitor.h"
#include "wrapper/sandbox/linux_bwrap.h"
#include "wrapper/sandbox/linux_caller.h"
#include "wrapper/sandbox/linux_case.h"
#include "wrapper/sandbox/linux_guard_process.h"
#include "wrapper/sandbox/linux_home_process.h"
#include "wrapper/sandbox/linux_sockets.h"
#include "wrapper/sandbox/linux_system_files.h"
#include "wrapper/sandbox/linux_warnings.h"

enum {
    MAX_SOCKET_BYTES = 64 << 20,
    PEER_PIDFD = 77 /* SO_PEERPIDFD, which older headers lack */
};

struct Sandbox {
    Bwrap bwrap;
    GuardProcess guard;
    AccessMonitor monitor;
    HomeProcess home;
    int denials[2];
    Meter *meter;
    int proc; /* its own */
    bool has_overlays;
};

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
    backend.exposes_sockets = nesting || !landlock_closes_path_sockets();
    if (backend.exposes_sockets)
        backend.exposed_sockets = bound_sockets();
    system_files_add(&backend);
    /* zsh writes each here-document to a file, and must be able to while /tmp is full. */
    list_take(&backend.variables, xasprintf("TMPPREFIX=%s/zsh", backend.runtime));
    return backend;
}

/* Namespaces do nest. Where an outer sandbox forbids them, bwrap_explain() says so. */
bool sandbox_is_confined(void)
{
    return false;
}

const char *sandbox_enclosing(void)
{
    return access(PLAN_SESSION_FOLDER "/" SESSION_SCOPE, F_OK) == 0 ? PLAN_SESSION_FOLDER : NULL;
}

/* Receives the next message of init's start, and its descriptor if `fd` is not NULL. */
static bool expect_from_init(Bwrap *bwrap, int kind, int *fd, Error *error)
{
    automessage message = {.fd = -1};
    const bool alive = bwrap_await_message(bwrap);
    /* An init that gives up says so, and bubblewrap then ends at once. */
    const bool received =
        message_is_waiting(bwrap->channel) && message_receive(bwrap->channel, &message);
    if (received && message.kind != kind)
        return fail(error, _("cannot restrict the sandbox's system calls: %s"),
                    translate_errno(message.value));
    if (!received || !alive)
        return bwrap_explain(bwrap, error);
    if (fd != NULL)
        *fd = message_take_descriptor(&message);
    return true;
}

/* If sending fails, init is gone, and the wait for its answer will say why. */
static void send_services(const Scope *scope, int channel)
{
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_SERVICE && rule->zone == ZONE_READ_ONLY &&
            zone_is_readable(scope_decide(scope, rule->path).zone))
            message_send_text(channel, TO_INIT_SERVICE, rule->path);
    message_send_text(channel, TO_INIT_SERVICE, PLAN_SOCKET_FOLDER);
    message_send(channel, TO_INIT_MOUNTED, 0);
}

/* Follows the guard's mounts, and comes before anything inside could change them. */
static bool open_meter(Sandbox *sandbox, const Plan *plan, const Caps *caps, Error *error)
{
    InsideFiles files = {-1, -1, -1};
    const bool received =
        expect_from_init(&sandbox->bwrap, FROM_INIT_ROOT, &files.root, error) &&
        expect_from_init(&sandbox->bwrap, FROM_INIT_OOM_SCORE, &files.oom_score, error) &&
        expect_from_init(&sandbox->bwrap, FROM_INIT_SEGMENTS, &files.segments, error);
    if (!received)
        return false;
    sandbox->proc = openat(files.root, "proc", O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    autolist folders = {0};
    EACH(mount, plan)
        if (mount->kind == MOUNT_PRIVATE && plan_mount_at(plan, mount->path) == mount)
            list_add(&folders, mount->path);
    const uint64_t amounts[RESOURCE_COUNT] = {
        [RESOURCE_MEMORY] = caps->memory, [RESOURCE_PROCESSES] = caps->processes};
    sandbox->meter = meter_open(files, &folders, amounts);
    return sandbox->meter != NULL ||
           fail(error, _("cannot apply the limits: %s"), translate_errno(errno));
}

static void serve_home(void *context, const Scope *scope, const char *root, int device)
{
    Sandbox *sandbox = context;
    home_process_start(&sandbox->home,
                       (HomeMonitor){device, access_monitor_open_reports(sandbox->denials), -1,
                                     root, sandbox->guard.pid, scope});
}

/* The monitor only observes, so a sandbox without it is no weaker. */
static bool start_monitor(Sandbox *sandbox, const Scope *scope, Error *error)
{
    int listener = -1;
    if (!expect_from_init(&sandbox->bwrap, FROM_INIT_MONITOR, &listener, error))
        return false;
    if (listener >= 0)
        return access_monitor_start(&sandbox->monitor, scope, listener, sandbox->denials) ||
               fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    AUTO(error_free) Error warning = {0};
    warnings_explain_listener(&warning);
    say_error(&warning);
    return true;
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
    Sandbox *sandbox =
        NEW(Sandbox, bwrap, .monitor = ACCESS_MONITOR_NONE, .denials = {-1, -1}, .proc = -1);
    sandbox->guard = (GuardProcess){.serve_home = serve_home, .context = sandbox};
    if (guard_process_start(&sandbox->guard))
        return sandbox;
    fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    sandbox_free(sandbox);
    return NULL;
}

bool sandbox_start(Sandbox *sandbox, const Scope *scope, const Session *session, Error *error)
{
    /* This process holds the keys, as does the one that it forks to serve home. */
    if (scope->secrets.count > 0 && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) != 0)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    autoplan plan = plan_make(scope, session);
    tmpfs_set_sizes(&plan, scope->limits.memory);
    EACH(mount, &plan)
        sandbox->has_overlays |= mount->is_overlay;
    Bwrap *bwrap = &sandbox->bwrap;
    autoclose int mount_namespace = -1;
    if (!case_check_covers(&plan, "/", error) ||
        !expect_from_init(bwrap, FROM_INIT_MOUNTS, &mount_namespace, error) ||
        !bwrap_die_with_us(bwrap, error))
        return false;
    warnings_say(scope);
    message_send_descriptor(sandbox->guard.orders, TO_GUARD_NAMESPACE, 0, mount_namespace);
    if (!guard_process_mount(&sandbox->guard, scope, &plan, NULL, error) ||
        !open_meter(sandbox, &plan, &scope->limits, error) ||
        (scope->monitors_access && !start_monitor(sandbox, scope, error)))
        return false;
    send_services(scope, bwrap->channel);
    return expect_from_init(bwrap, FROM_INIT_READY, NULL, error);
}

const Meter *sandbox_meter(const Sandbox *sandbox)
{
    return sandbox->meter;
}

int sandbox_denials(const Sandbox *sandbox)
{
    return sandbox->denials[0];
}

bool sandbox_change(Sandbox *sandbox, const Scope *scope, const Session *session, const char *path,
                    Error *error)
{
    autoplan plan = plan_make_for_change(scope, session, path);
    tmpfs_set_sizes(&plan, scope->limits.memory);
    home_process_wake(&sandbox->home);
    if (!case_check_covers(&plan, path, error) ||
        !guard_process_mount(&sandbox->guard, scope, &plan, path, error))
        return false;
    access_monitor_update(&sandbox->monitor, scope);
    home_process_update(&sandbox->home, scope);
    return true;
}

static bool order_step(Sandbox *sandbox, const Scope *scope, Mount step, Error *error)
{
    home_process_wake(&sandbox->home);
    return guard_process_mount(&sandbox->guard, &(Scope){.home = scope->home},
                               &(Plan){&step, .count = 1}, NULL, error);
}

bool sandbox_add_link(Sandbox *sandbox, const Scope *scope, const Session *session,
                      const Link *link, Error *error)
{
    autoplan plan = plan_make(scope, session);
    return mount_shows_machine(plan_kind_around(&plan, link->path)) ||
           order_step(sandbox, scope, (Mount){MOUNT_LINK, link->path, .source = link->target},
                      error);
}

/* Landlock's rules are fixed at the start, so the socket goes into a folder that they allow. */
bool sandbox_change_socket(Sandbox *sandbox, const Scope *scope, const Session *session,
                           const Rule *socket, bool allows, Error *error)
{
    autofree char *place = xasprintf(PLAN_SOCKET_FOLDER "/%016" PRIx64, text_hash(socket->path));
    const Mount step = {allows ? MOUNT_READ_ONLY : MOUNT_MASK, place, socket->path, socket->file_id,
                        .must_match = true};
    return order_step(sandbox, scope, step, error) &&
           (!allows || sandbox_add_link(sandbox, scope, session,
                                        &(Link){socket->path, .target = place}, error));
}

bool sandbox_can_change(const Sandbox *sandbox, const Scope *next)
{
    (void)sandbox, (void)next;
    return true;
}

List sandbox_programs(const Sandbox *sandbox)
{
    (void)sandbox;
    return (List){0};
}

char *sandbox_program_name(pid_t pid)
{
    return caller_name(pid);
}

char *sandbox_peer_program(int fd)
{
    struct ucred peer;
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0
               ? caller_name(caller_parent(peer.pid))
               : NULL;
}

/* The ID of an ended process may belong to another by now. Linux can tell from 6.5 on. */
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

bool sandbox_socket_is_foreign(const Sandbox *sandbox, const char *path)
{
    return socket_is_bound_outside(path, sandbox->proc);
}

void sandbox_refresh(const Sandbox *sandbox)
{
    if (sandbox->has_overlays)
        send(sandbox->guard.reports, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL);
}

int sandbox_guard(const Sandbox *sandbox)
{
    return sandbox->guard.reports;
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
    home_process_wake(&sandbox->home);
    message_send(sandbox->bwrap.channel, TO_INIT_END, grace);
    bwrap_wait(&sandbox->bwrap);
    /* The guard checks its paths once more, and exits. */
    shutdown(sandbox->guard.orders, SHUT_WR);
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox == NULL)
        return;
    /* An init that has no command yet ends with its channel. */
    close_descriptor(&sandbox->bwrap.channel);
    bwrap_wait(&sandbox->bwrap);
    guard_process_wait(&sandbox->guard);
    home_process_end(&sandbox->home);
    access_monitor_finish(&sandbox->monitor);
    close_descriptor(&sandbox->denials[0]);
    close_descriptor(&sandbox->denials[1]);
    meter_free(sandbox->meter);
    close_descriptor(&sandbox->proc);
    free(sandbox);
}
