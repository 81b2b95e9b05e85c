/* The macOS back end: sandbox-exec applies the profile, and becomes init. */
#include "wrapper/sandbox/sandbox.h"

#include <event2/util.h>
#include <libproc.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/init/darwin_session.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/limits/darwin.h"
#include "wrapper/sandbox/access_monitor.h"
#include "wrapper/sandbox/darwin_folders.h"
#include "wrapper/seatbelt/profile.h"

#define SANDBOX_EXEC "/usr/bin/sandbox-exec"

enum {
    BAD_PROFILE = 65, /* exit statuses of sandbox-exec */
    CANNOT_APPLY = 71,
    INIT_EXIT_MILLISECONDS = 500,
};

/* In libSystem, but in no public header. With no operation, it says whether `pid` is confined. */
int sandbox_check(pid_t pid, const char *operation, int filter, ...);

struct Sandbox {
    pid_t init;
    int channel;
    Folders folders;
    AccessMonitor monitor;
    int denials[2];
    Meter *meter;
};

const bool sandbox_can_change = false;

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

static bool explain(int status, int error_output, const Scope *scope, Error *error)
{
    autofree char *text = scratch_read(error_output);

    if (status == BAD_PROFILE)
        fail(error, "%s", _("cannot start the sandbox: Seatbelt does not accept the profile"));
    else if (status == CANNOT_APPLY && strstr(text, "sandbox_apply") != NULL)
        fail(error, "%s",
             _("cannot start a sandbox inside another sandbox: macOS does not nest them"));
    else
        fail(error, _("cannot start the sandbox: %s ended with status %d"), SANDBOX_EXEC, status);
    advise_lines(error, text);
    if (status == BAD_PROFILE && scope->seatbelt.appended.count > 0)
        advise(error, "%s", _("Check the file that --append-profile names."));
    if (status == BAD_PROFILE)
        advise(error, "%s", _("To see it: scopeshelf dry --backend seatbelt"));
    return false;
}

static List command_for(const Profile *profile, const char *binary)
{
    List command = {0};
    LIST_ADD(&command, SANDBOX_EXEC, "-p", profile->text);
    EACH(parameter, &profile->parameters)
        list_take(&command, xasprintf("-D%s", *parameter));
    LIST_ADD(&command, "--", binary);
    return command;
}

List sandbox_for_gate(const char *binary)
{
    autoprofile profile = profile_for_gate(binary);
    return command_for(&profile, binary);
}

static bool start_init(Sandbox *sandbox, const Scope *scope, const List *command, Error *error)
{
    int ends[2] = {-1, -1};
    autoclose int error_output = scratch_open();
    if (error_output >= 0 && socket_pair_open(ends))
        sandbox->init = process_start(&(Process){
            command, .descriptors = {[STDERR_FILENO] = error_output, [INIT_CHANNEL] = ends[1]}});
    close_descriptor(&ends[1]);
    sandbox->channel = ends[0];
    if (sandbox->init <= 0)
        return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));

    automessage first;
    if (message_receive(sandbox->channel, &first) && first.kind == FROM_INIT_READY)
        return true;
    close_descriptor(&sandbox->channel);
    return explain(process_wait(sandbox->init), error_output, scope, error);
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
    if (!profile_make(scope, &profile, error))
        return false;
    autolist command = command_for(&profile, session->binary);
    list_add(&command, INIT_COMMAND);

    if ((scope->denial_tag != NULL && !start_monitor(sandbox, scope, error)) ||
        !folders_create(&sandbox->folders, scope, session, error) ||
        !start_init(sandbox, scope, &command, error))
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

bool sandbox_change(Sandbox *sandbox, const Scope *scope, const Session *session, const char *path,
                    Error *error)
{
    (void)sandbox, (void)scope, (void)session, (void)path;
    return fail(error, "%s", translate_errno(ENOTSUP));
}

bool sandbox_add_link(Sandbox *sandbox, const Scope *scope, const Session *session,
                      const Link *link, Error *error)
{
    return sandbox_change(sandbox, scope, session, link->path, error);
}

bool sandbox_change_socket(Sandbox *sandbox, const Scope *scope, const Session *session,
                           const Rule *socket, bool allows, Error *error)
{
    (void)allows;
    return sandbox_change(sandbox, scope, session, socket->path, error);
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

/* On macOS the command can stop or kill init, so the supervisor kills what remains. */
void sandbox_end(Sandbox *sandbox, int grace)
{
    message_send(sandbox->channel, TO_INIT_END, grace);
    message_await_end(sandbox->channel, grace + INIT_EXIT_MILLISECONDS);
    session_signal(sandbox->init, SIGKILL);
    kill(sandbox->init, SIGKILL);
    process_wait(sandbox->init);
}
