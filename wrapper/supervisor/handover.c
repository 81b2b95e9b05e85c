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

bool handover_command(int channel, Pumps *pumps, const Policy *policy, const Terminal *terminal,
                      Error *error)
{
    if (!send_all(channel, TO_INIT_ARGUMENT, &policy->arguments) ||
        !send_all(channel, TO_INIT_VARIABLE, &policy->environment) ||
        !message_send_text(channel, TO_INIT_FOLDER, policy->scope.folder))
        return lost(error);
    return send_descriptors(channel, pumps, &policy->arguments, terminal, error);
}
