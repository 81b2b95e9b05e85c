/* The macOS back end: sandbox-exec applies the profile, and becomes init. */
#include "wrapper/sandbox/sandbox.h"

#include <event2/util.h>
#include <libproc.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/darwin_sandbox.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/init/darwin_session.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/limits/darwin.h"
#include "wrapper/sandbox/access_monitor.h"
#include "wrapper/sandbox/darwin_exec.h"
#include "wrapper/sandbox/darwin_folders.h"
#include "wrapper/sandbox/darwin_grants.h"
#include "wrapper/seatbelt/profile.h"

enum {
    INIT_EXIT_MILLISECONDS = 500,
    LOG_START_MILLISECONDS = 2000,
    MAX_KILL_ROUNDS = 100
};

struct Sandbox {
    pid_t init;
    int channel;
    Folders folders;
    LiveGrants *grants;
    AccessMonitor monitor;
    int denials[2];
    Meter *meter;
};

const System sandbox_system = SYSTEM_MACOS;

BackendInfo sandbox_backend_info(bool nesting)
{
    (void)nesting;
    autofree char *temp = folders_user_temp();
    uint32_t number;
    evutil_secure_rng_get_bytes(&number, sizeof number);
    autofree char *name = xasprintf("ss%08x", number);
    return seatbelt_backend_info(temp, name, geteuid());
}

/* Anyone can set the variable, but a false value makes scopeshelf refuse more, never less. */
const char *sandbox_enclosing(void)
{
    const char *session = getenv("SCOPESHELF_SESSION");
    autofree char *scope = session && *session == '/' ? path_join(session, SESSION_SCOPE) : NULL;
    return scope != NULL && access(scope, F_OK) == 0 && sandbox_is_confined() ? session : NULL;
}

bool sandbox_is_confined(void)
{
    return sandbox_check(getpid(), NULL, 0) == 1;
}

/* The gate starts in the background, so its profile is tested first. */
List sandbox_for_gate(const char *binary)
{
    AUTO(error_free) Error error = {0};
    autoprofile profile = profile_for_gate(binary);
    if (!exec_mend_profile(&profile, &error))
        say_error(&error);
    return exec_command_for(&profile, binary);
}

/* 0 once init is ready. Otherwise the exit status of sandbox-exec, or -1 with errno. */
static int try_init(Sandbox *sandbox, const Scope *scope, const List *command, int error_output)
{
    int ends[2] = {-1, -1};
    int side[2] = {-1, -1};
    const bool is_open = error_output >= 0 && socket_pair_open(ends) && socket_pair_open(side) &&
                         message_send_descriptor(ends[0], TO_INIT_EXTENSIONS, 0, side[1]);
    autoclose int sent = side[1];
    autoclose int kept = side[0];
    sandbox->init =
        is_open ? process_start(&(Process){
                      command,
                      .descriptors = {[STDERR_FILENO] = error_output, [INIT_CHANNEL] = ends[1]}})
                : -1;
    close_descriptor(&ends[1]);
    sandbox->channel = ends[0];
    automessage first = {.fd = -1};
    if (sandbox->init > 0 && message_receive(sandbox->channel, &first) &&
        first.kind == FROM_INIT_READY) {
        sandbox->grants = live_grants_new(scope, kept);
        kept = -1;
        return 0;
    }
    close_descriptor(&sandbox->channel);
    const int status = sandbox->init > 0 ? process_wait(sandbox->init) : -1;
    return status != 0 ? status : STATUS_FAILURE;
}

static bool start_init(Sandbox *sandbox, const Scope *scope, Profile *profile, const char *binary,
                       Error *error)
{
    for (bool is_mended = false;; is_mended = true) {
        autolist command = exec_command_for(profile, binary);
        list_add(&command, INIT_COMMAND);
        autoclose int error_output = scratch_open();
        const int status = try_init(sandbox, scope, &command, error_output);
        if (status <= 0)
            return status == 0 ||
                   fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
        autofree char *said = scratch_read(error_output);
        if (is_mended || !exec_refused_profile(status, said))
            return exec_explain(status, said, error);
        if (!exec_mend_profile(profile, error)) {
            advise_lines(error, said);
            return advise(error, "%s", _("To see it: scopeshelf dry --backend seatbelt"));
        }
    }
}

static bool start_monitor(Sandbox *sandbox, const Scope *scope, Error *error)
{
    AccessMonitor *monitor = &sandbox->monitor;
    autofree char *predicate = xasprintf("eventMessage ENDSWITH \"%s\"", scope->denial_tag);
    autolist command = {0};
    LIST_ADD(&command, "/usr/bin/log", "stream", "--style", "compact", "--predicate", predicate);
    int ends[2] = {-1, -1};
    if (pipe_open(ends))
        monitor->log_reader = process_start(&(Process){
            &command, .descriptors = {[STDOUT_FILENO] = ends[1], [STDERR_FILENO] = ends[1]},
            .detached = true});
    close_descriptor(&ends[1]);
    /* log(1) prints a heading once it listens, and --watch must not miss a short command. */
    if (scope->monitors_access)
        poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, LOG_START_MILLISECONDS);
    return access_monitor_start(monitor, scope, ends[0], sandbox->denials) ||
           fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
}

void sandbox_free(Sandbox *sandbox)
{
    if (sandbox == NULL)
        return;
    if (sandbox->monitor.log_reader > 0 && kill(sandbox->monitor.log_reader, SIGKILL) == 0)
        process_wait(sandbox->monitor.log_reader);
    access_monitor_finish(&sandbox->monitor);
    close_descriptor(&sandbox->denials[0]);
    close_descriptor(&sandbox->denials[1]);
    close_descriptor(&sandbox->channel);
    live_grants_free(sandbox->grants);
    folders_remove(&sandbox->folders);
    meter_free(sandbox->meter);
    free(sandbox);
}

/* sandbox-exec needs all the rules, so nothing can be started early. */
Sandbox *sandbox_open(const Scope *scope, const char *binary, Error *error)
{
    (void)scope, (void)binary, (void)error;
    return NEW(Sandbox, .channel = -1, .monitor = ACCESS_MONITOR_NONE, .denials = {-1, -1});
}

bool sandbox_start(Sandbox *sandbox, const Scope *scope, const Session *session, Error *error)
{
    /* This process holds the keys. */
    if (scope->secrets.count > 0 && setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) != 0)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    autoprofile profile = {0};
    if (!profile_make(scope, &profile, error) ||
        (scope->denial_tag != NULL && !start_monitor(sandbox, scope, error)) ||
        !folders_create(&sandbox->folders, scope, session, error) ||
        !start_init(sandbox, scope, &profile, session->binary, error))
        return false;
    sandbox->meter =
        meter_open_session(sandbox->init, session->backend->temp, session->backend->session);
    return true;
}

const Meter *sandbox_meter(const Sandbox *sandbox)
{
    return sandbox->meter;
}

int sandbox_denials(const Sandbox *sandbox)
{
    return sandbox->denials[0];
}

bool sandbox_can_change(const Sandbox *sandbox, const Scope *next)
{
    return live_grants_can_reach(sandbox->grants, next);
}

bool sandbox_change(Sandbox *sandbox, const Scope *scope, const Session *session, const char *path,
                    Error *error)
{
    (void)session;
    if (!live_grants_change(sandbox->grants, scope, path, error))
        return false;
    access_monitor_update(&sandbox->monitor, scope);
    return true;
}

/* An extension covers what a link leads to, and not the link. */
bool sandbox_add_link(Sandbox *sandbox, const Scope *scope, const Session *session,
                      const Link *link, Error *error)
{
    (void)sandbox, (void)session;
    return zone_is_readable(scope_decide(scope, link->path).zone) ||
           fail(error, _("%s can be granted only at a start, if at all"), link->path);
}

bool sandbox_change_socket(Sandbox *sandbox, const Scope *scope, const Session *session,
                           const Rule *socket, bool allows, Error *error)
{
    (void)sandbox, (void)scope, (void)session, (void)allows;
    return fail(error, _("%s can be granted only at a start, if at all"), socket->path);
}

List sandbox_programs(const Sandbox *sandbox)
{
    return session_programs(sandbox->init);
}

char *sandbox_program_name(pid_t pid)
{
    char name[64];
    return proc_name(pid, name, sizeof name) > 0 ? xstrdup(name) : NULL;
}

char *sandbox_peer_program(int fd)
{
    (void)fd;
    return NULL;
}

bool sandbox_peer_is_unconfined(int fd)
{
    pid_t peer = 0;
    return getsockopt(fd, SOL_LOCAL, LOCAL_PEERPID, &peer, &(socklen_t){sizeof peer}) == 0 &&
           sandbox_check(peer, NULL, 0) == 0;
}

/* Seatbelt closes every socket by itself. */
bool sandbox_socket_is_foreign(const Sandbox *sandbox, const char *path)
{
    (void)sandbox, (void)path;
    return false;
}

/* Seatbelt's rules match names, so they hold without a guard when a file is replaced. */
void sandbox_refresh(const Sandbox *sandbox)
{
    (void)sandbox;
}

int sandbox_guard(const Sandbox *sandbox)
{
    (void)sandbox;
    return -1;
}

int sandbox_channel(const Sandbox *sandbox)
{
    return sandbox->channel;
}

static void kill_members(const Meter *meter)
{
    for (int round = 0; round < MAX_KILL_ROUNDS; round++) {
        automembers members = meter_list(meter);
        if (members.count == 0)
            return;
        EACH(member, &members)
            meter_signal(meter, member, SIGKILL);
    }
}

/* On macOS the command can stop or kill init, so the supervisor kills what remains. */
void sandbox_end(Sandbox *sandbox, int grace)
{
    /* A process that has left the session may live on, but only without the live grants. */
    if (!live_grants_end(sandbox->grants))
        kill_members(sandbox->meter);
    message_send(sandbox->channel, TO_INIT_END, grace);
    message_await_end(sandbox->channel, grace + INIT_EXIT_MILLISECONDS);
    session_signal(sandbox->init, SIGKILL);
    kill(sandbox->init, SIGKILL);
    process_wait(sandbox->init);
}
