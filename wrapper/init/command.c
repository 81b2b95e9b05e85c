#include "wrapper/init/command.h"

#include "base/process.h"
#include "pty/pair.h"
#include "wrapper/init/confine.h"
#include "wrapper/init/requests.h"
#include "wrapper/ipc/init_channel.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has no header for it */

/* What the command's process tells init if it does not get to run. */
typedef struct {
    int kind; /* of the message for the supervisor */
    int cause;
} Failure;

/* Opened here, the PTY has a name in the sandbox's /dev, as tty(1) and tmux expect. */
static bool open_terminal(int channel, Command *command)
{
    autoclose int master = -1;
    if (pty_open_controlling(&master, &command->terminal))
        return message_send_descriptor(channel, FROM_INIT_MASTER, 0, master);
    message_send(channel, FROM_INIT_CANNOT_OPEN_TERMINAL, errno);
    return false;
}

static void add_descriptor(Command *command, int source, int target)
{
    PUSH(&command->descriptors, (Descriptor){fcntl(source, F_DUPFD_CLOEXEC, 0), target});
}

static int source_of(const Command *command, int target)
{
    EACH(descriptor, &command->descriptors)
        if (descriptor->target == target)
            return descriptor->source;
    return -1;
}

static void add_variable(Command *command, const char *assignment)
{
    if (command->is_joined)
        list_assign(&command->environment, assignment);
    else
        list_add(&command->environment, assignment);
}

bool command_receive(int channel, Command *command)
{
    for (size_t arguments = 0;;) {
        automessage message;
        if (!message_receive(channel, &message))
            return false;
        switch (message.kind) {
        case TO_INIT_OPEN_TERMINAL:
            if (!open_terminal(channel, command))
                return false;
            break;
        case TO_INIT_OPEN_SOCKET:
            request_listen(channel, &message);
            break;
        case TO_INIT_NETNS:
            if (!confine_serve_sockets(message_take_descriptor(&message)))
                return false;
            break;
        case TO_INIT_ARGUMENT:
            if (arguments++ == 0)
                list_free(&command->arguments);
            list_take(&command->arguments, steal(&message.text));
            break;
        case TO_INIT_VARIABLE:
            add_variable(command, message.text);
            break;
        case TO_INIT_FOLDER:
            free(command->folder);
            command->folder = steal(&message.text);
            break;
        case TO_INIT_DESCRIPTOR:
            add_descriptor(command, message.fd, message.value);
            break;
        case TO_INIT_TERMINAL_ON:
            add_descriptor(command, command->terminal, message.value);
            break;
        case TO_INIT_JOIN_ERRORS:
            add_descriptor(command, source_of(command, STDOUT_FILENO), STDERR_FILENO);
            break;
        case TO_INIT_PROCESS_LIMIT:
            command->processes = (struct rlimit){(rlim_t)message.value, (rlim_t)message.value};
            break;
        case TO_INIT_CGROUP:
            command->cgroup = fcntl(message.fd, F_DUPFD_CLOEXEC, 0);
            if (command->cgroup < 0)
                return false;
            break;
        case TO_INIT_START:
            command->foreground = message.value != 0;
            return command->arguments.count > 0 && command->folder != NULL;
        default: /* TO_INIT_END: the supervisor has given up */
            return false;
        }
    }
}

/* Moves `*fd` to a number that is no target, so that placing one descriptor closes no other. */
static bool move_aside(const Command *command, int *fd)
{
    while (*fd >= 0 && source_of(command, *fd) >= 0)
        *fd = fcntl(*fd, F_DUPFD_CLOEXEC, 0);
    return *fd >= 0;
}

static bool place_descriptors(Command *command, int *report)
{
    if (!move_aside(command, report))
        return false;
    EACH(descriptor, &command->descriptors)
        if (!move_aside(command, &descriptor->source))
            return false;
    EACH(descriptor, &command->descriptors)
        if (dup2(descriptor->source, descriptor->target) < 0)
            return false;
    return true;
}

/* This is the command's own step, so that init stays outside the limits. */
static bool enter_limits(const Command *command)
{
    return setrlimit(RLIMIT_NPROC, &command->processes) == 0 &&
           (command->cgroup < 0 || write(command->cgroup, "0", 1) == 1);
}

/* The variables take effect only here, so that LD_PRELOAD and its kin never touch init. */
static _Noreturn void exec_command(Command *command, int report)
{
    setpgid(0, 0);
    if (command->terminal >= 0 && command->foreground)
        tcsetpgrp(command->terminal, getpid());
    sigprocmask(SIG_SETMASK, &command->mask, NULL);
    const bool limited = enter_limits(command);
    if (limited && place_descriptors(command, &report)) {
        environ = command->environment.items;
        execvp(command->arguments.items[0], command->arguments.items);
    }
    const Failure failure = {limited ? FROM_INIT_CANNOT_RUN : FROM_INIT_CANNOT_LIMIT, errno};
    _exit(write(report, &failure, sizeof failure) < 0 ? STATUS_FAILURE : STATUS_CANNOT_RUN);
}

/* Gives -1 if it has filled in the `failure`. */
static pid_t spawn(Command *command, Failure *failure)
{
    /* init changes the foreground from the background, and on macOS the master's close hangs up. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGTTOU);
    sigaddset(&blocked, SIGTSTP);
    sigaddset(&blocked, SIGHUP);
    sigprocmask(SIG_BLOCK, &blocked, command->is_joined ? NULL : &command->mask);

    int ends[2] = {-1, -1};
    const pid_t child = pipe_open(ends) ? fork() : -1;
    autoclose int report = ends[0];
    if (child == 0)
        exec_command(command, ends[1]);
    close_descriptor(&ends[1]);

    *failure = (Failure){FROM_INIT_CANNOT_RUN, errno};
    return child < 0 || read(report, failure, sizeof *failure) == sizeof *failure ? -1 : child;
}

pid_t command_start(int channel, Command *command)
{
    if (chdir(command->folder) != 0) {
        message_send(channel, FROM_INIT_CANNOT_ENTER, errno);
        return -1;
    }
    Failure failure;
    const pid_t child = spawn(command, &failure);
    if (child < 0)
        message_send(channel, failure.kind, failure.cause);
    else
        message_send(channel, FROM_INIT_STARTED, child);

    /* If init kept a pipe open, its other end would never see that the command has closed it. */
    EACH(descriptor, &command->descriptors)
        close_descriptor(&descriptor->source);
    command->descriptors.count = 0;
    return child;
}
