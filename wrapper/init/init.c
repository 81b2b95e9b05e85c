#include "wrapper/init/init.h"

#include <event2/event.h>
#include <sys/wait.h>

#include "wrapper/init/command.h"
#include "wrapper/init/confine.h"
#include "wrapper/init/requests.h"
#include "wrapper/ipc/init_channel.h"

typedef struct {
    struct event_base *loop;
    int terminal;
    pid_t command;    /* 0 once it has exited */
    pid_t foreground; /* the group that has the PTY, or gets it when the user is back */
    int exit_status;  /* or minus the signal */
    bool reported;
    bool ending;
    bool is_joined;  /* this is a child of the first process, with a command of its own */
    bool has_forked; /* it has just become that */
    int first_is_shell;
} Init;

/* How long other processes may run on after the command: `exec > >(tee log)` is still writing then.
 */
static const struct timeval linger = {0, 500000};

/* On macOS orphans go to launchd, so no SIGCHLD tells of their end. */
static const struct timeval orphan_interval = {0, 10000};

static void signal_command(const Init *init, int signal_number)
{
    if (init->command > 0 && killpg(init->command, signal_number) != 0)
        kill(init->command, signal_number);
}

/* A joined command's end is not the sandbox's, and what it leaves running stays. */
static void hang_up(const Init *init)
{
    static const int signals[] = {SIGHUP, SIGCONT};
    for (size_t i = 0; i < COUNT(signals); i++) {
        if (init->is_joined)
            signal_command(init, signals[i]);
        else
            confine_signal_all(signals[i]);
    }
}

static void report_exit(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Init *init = context;
    if (!init->reported)
        message_send(INIT_CHANNEL, FROM_INIT_EXITED, init->exit_status);
    init->reported = true;
}

static void reap(evutil_socket_t signal_number, short what, void *context)
{
    (void)signal_number, (void)what;
    Init *init = context;
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG | WUNTRACED)) > 0) {
        if (child != init->command)
            continue;
        if (WIFSTOPPED(status)) {
            message_send(INIT_CHANNEL, FROM_INIT_STOPPED, WSTOPSIG(status));
        } else {
            init->command = 0;
            init->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
            event_base_once(init->loop, -1, EV_TIMEOUT, report_exit, init, &linger);
        }
    }
    if (child == 0 || errno != ECHILD)
        return;
    if (!init->is_joined && confine_signal_all(0))
        event_base_once(init->loop, -1, EV_TIMEOUT, reap, init, &orphan_interval);
    else if (init->ending)
        _exit(0);
    else
        report_exit(-1, 0, init);
}

/* While init holds the foreground, the kernel tells it, and not the command, of a new size. */
static void pass_resize(evutil_socket_t signal_number, short what, void *context)
{
    (void)what;
    signal_command(context, signal_number);
}

static void resume(Init *init, bool in_foreground)
{
    if (init->terminal >= 0) {
        const pid_t holder = tcgetpgrp(init->terminal);
        if (holder != getpgrp())
            init->foreground = holder;
        if (tcsetpgrp(init->terminal, in_foreground ? init->foreground : getpgrp()) != 0)
            tcsetpgrp(init->terminal, init->command);
    }
    signal_command(init, SIGCONT);
}

static void end(Init *init, int milliseconds)
{
    init->ending = true;
    hang_up(init);
    reap(SIGCHLD, 0, init);
    event_base_loopexit(init->loop,
                        &(struct timeval){milliseconds / 1000, milliseconds % 1000 * 1000L});
}

static void join(Init *init, const Message *request)
{
    if (fork() != 0) {
        message_send(INIT_CHANNEL, FROM_INIT_JOINED, 0);
        return;
    }
    if (dup2(request->fd, INIT_CHANNEL) < 0 || event_reinit(init->loop) != 0)
        _exit(STATUS_FAILURE);
    init->has_forked = true;
    init->first_is_shell = request->value;
    event_base_loopbreak(init->loop);
}

static void on_message(evutil_socket_t channel, short what, void *context)
{
    (void)what;
    Init *init = context;
    automessage message;
    if (!message_receive(channel, &message)) {
        hang_up(init);
        event_base_loopbreak(init->loop);
        return;
    }
    if (message.kind == TO_INIT_SIGNAL)
        signal_command(init, message.value);
    else if (message.kind == TO_INIT_RESUME)
        resume(init, message.value != 0);
    else if (message.kind == TO_INIT_COPY)
        request_copy(channel, &message);
    else if (message.kind == TO_INIT_JOIN && !init->is_joined)
        join(init, &message);
    else if (message.kind == TO_INIT_END)
        end(init, message.value);
}

static bool add_event(Init *init, int fd, short what, event_callback_fn callback)
{
    struct event *event = event_new(init->loop, fd, (short)(what | EV_PERSIST), callback, init);
    return event != NULL && event_add(event, NULL) == 0;
}

static int serve(Init *init)
{
    if (init->loop == NULL || !add_event(init, SIGCHLD, EV_SIGNAL, reap) ||
        !add_event(init, SIGWINCH, EV_SIGNAL, pass_resize) ||
        !add_event(init, INIT_CHANNEL, EV_READ, on_message))
        return STATUS_FAILURE;
    reap(SIGCHLD, 0, init);
    return event_base_dispatch(init->loop) == 0 ? 0 : STATUS_FAILURE;
}

/* Also returns in a child that is to run a joined command; see `has_forked`. */
static int run(Init *init, Command *command)
{
    if (!message_send(INIT_CHANNEL, FROM_INIT_READY, init->first_is_shell) ||
        !command_receive(INIT_CHANNEL, command))
        return STATUS_FAILURE;
    const pid_t child = command_start(INIT_CHANNEL, command);
    if (child < 0)
        return STATUS_FAILURE;
    *init =
        (Init){event_base_new(), command->terminal, child, child, .is_joined = command->is_joined};
    return serve(init);
}

int init_main(void)
{
    if (fcntl(INIT_CHANNEL, F_SETFD, FD_CLOEXEC) != 0 || setsid() < 0 ||
        !confine_self(INIT_CHANNEL)) {
        message_send(INIT_CHANNEL, FROM_INIT_CANNOT_CONFINE, errno);
        return STATUS_FAILURE;
    }
    static Command command = {.terminal = -1, .cgroup = -1};
    static Init init;
    const int status = run(&init, &command);
    if (!init.has_forked)
        return status;
    event_base_free(init.loop);
    close_descriptor(&command.terminal);
    command.is_joined = true;
    const bool is_ready = fcntl(INIT_CHANNEL, F_SETFD, FD_CLOEXEC) == 0 &&
                          fcntl(INIT_CHANNEL, F_SETFL, 0) == 0 && setsid() >= 0;
    _exit(is_ready ? run(&init, &command) : STATUS_FAILURE);
}
