#include "wrapper/supervisor/handover.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/ipc/init_channel.h"

enum {
    LAST_REDIRECTABLE = 9
};

int handover_open_terminal(int channel, Error *error)
{
    automessage answer = {.fd = -1};
    const bool answered =
        message_send(channel, TO_INIT_OPEN_TERMINAL, 0) && message_receive(channel, &answer);
    if (answered && answer.kind == FROM_INIT_MASTER)
        return message_take_descriptor(&answer);
    fail(error, _("cannot open a terminal in the sandbox: %s"),
         translate_errno(answered ? answer.value : errno));
    return -1;
}

static bool send_all(int channel, int kind, const List *texts)
{
    EACH(text, texts)
        if (!message_send_text(channel, kind, *text))
            return false;
    return true;
}

static bool is_same_file(int a, int b)
{
    struct stat first;
    struct stat second;
    return fstat(a, &first) == 0 && fstat(b, &second) == 0 && file_is_same(&first, &second);
}

/* A nameless pipe from the caller. Our own descriptors close on exec. */
static bool is_callers_pipe(int fd)
{
    struct stat file;
    struct stat sample;
    int ends[2];
    if (fcntl(fd, F_GETFD) != 0 || fstat(fd, &file) != 0 || !S_ISFIFO(file.st_mode) ||
        pipe(ends) != 0)
        return false;
    const bool nameless = fstat(ends[0], &sample) == 0 && sample.st_dev == file.st_dev;
    close(ends[0]);
    close(ends[1]);
    return nameless;
}

/* Redirections use numbers up to 9, and <(command) names its own. Other pipes have leaked. */
static bool is_intended(int fd, const List *arguments)
{
    autofree char *name = xasprintf("/fd/%d", fd);
    EACH(argument, arguments)
        if (text_ends(*argument, name))
            return true;
    return fd <= LAST_REDIRECTABLE;
}

static bool lost(Error *error)
{
    return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
}

/* Gives the command what `fd` carries, under the same number, and no right beyond that. */
static bool pass_descriptor(int channel, Pumps *pumps, int fd, Error *error)
{
    autoclose int substitute = pumps_add(pumps, fd);
    return (substitute >= 0 &&
            message_send_descriptor(channel, TO_INIT_DESCRIPTOR, fd, substitute)) ||
           fail(error, _("cannot pass descriptor %d into the sandbox: %s"), fd,
                translate_errno(errno));
}

static bool send_descriptors(int channel, Pumps *pumps, const List *arguments,
                             const Terminal *terminal, Error *error)
{
    /* Two pipes into one file would mix up the order of output and errors. */
    const bool joined = is_same_file(STDOUT_FILENO, STDERR_FILENO);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (terminal_is_on(terminal, fd)) {
            if (!message_send(channel, TO_INIT_TERMINAL_ON, fd))
                return lost(error);
        } else if (fd == STDERR_FILENO && joined) {
            if (!message_send(channel, TO_INIT_JOIN_ERRORS, 0))
                return lost(error);
        } else if (!pass_descriptor(channel, pumps, fd, error)) {
            return false;
        }
    }
    autolist open = folder_list("/dev/fd", DT_UNKNOWN);
    EACH(name, &open) {
        const int fd = (int)strtol(*name, NULL, 10);
        if (fd > STDERR_FILENO && is_intended(fd, arguments) && is_callers_pipe(fd) &&
            !pass_descriptor(channel, pumps, fd, error))
            return false;
    }
    return true;
}

bool handover_command(int channel, Pumps *pumps, const Handover *command, const Terminal *terminal,
                      Error *error)
{
    if (!send_all(channel, TO_INIT_ARGUMENT, command->arguments) ||
        !send_all(channel, TO_INIT_VARIABLE, command->environment) ||
        !message_send_text(channel, TO_INIT_FOLDER, command->folder))
        return lost(error);
    return send_descriptors(channel, pumps, command->arguments, terminal, error);
}

static int explain_failure(const Handover *command, const Message *message, Error *error)
{
    const char *program = command->arguments->count > 0 ? command->arguments->items[0] : "sh";
    if (message != NULL && message->kind == FROM_INIT_CANNOT_ENTER) {
        fail(error, _("cannot enter %s: %s"), command->folder, translate_errno(message->value));
        return STATUS_FAILURE;
    }
    if (message != NULL && message->kind == FROM_INIT_CANNOT_LIMIT) {
        fail(error, _("cannot apply the limits: %s"), translate_errno(message->value));
        return STATUS_FAILURE;
    }
    if (message == NULL || message->kind != FROM_INIT_CANNOT_RUN) {
        fail(error, "%s", _("the sandbox ended unexpectedly"));
        return STATUS_FAILURE;
    }
    if (message->value == ENOENT && strchr(program, '/') == NULL)
        fail(error, _("%s: command not found"), program);
    else
        fail(error, _("cannot run %s: %s"), program, translate_errno(message->value));
    if (command->is_shell)
        return STATUS_FAILURE;
    return message->value == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

void handover_conclude(const Handover *command, const Message *message, Job *job, Ending *ending)
{
    if (message == NULL || message->kind != FROM_INIT_EXITED) {
        job_exited(job, explain_failure(command, message, ending->error), 0);
    } else if (message->value < 0) {
        job_exited(job, (STATUS_SIGNAL - message->value) & 0xff, -message->value);
    } else {
        ending->exited = true;
        job_exited(job, message->value & 0xff, 0);
    }
}
