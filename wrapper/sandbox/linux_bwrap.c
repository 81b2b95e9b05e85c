#include "wrapper/sandbox/linux_bwrap.h"

#include <sys/socket.h>
#include <sys/syscall.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/process.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/sandbox/linux_userns.h"

enum {
    MAX_ERROR_BYTES = 65536
};

/* Never from PATH, which may lead into a folder that a sandbox can write. */
static const char *const locations[] = {"/usr/bin/bwrap", "/bin/bwrap", "/usr/local/bin/bwrap",
                                        "/run/current-system/sw/bin/bwrap"};

/* What bubblewrap says when a namespace, or a right within it, is refused. */
static const char *const namespace_errors[] = {"namespace", "uid map", "RTM_NEW", "make / slave",
                                               "mount proc"};

/* A setuid one makes namespaces that belong to root, and the guard could not join those. */
static bool check_mode(const char *program, Error *error)
{
    struct stat status;
    if (stat(program, &status) != 0 || !(status.st_mode & S_ISUID) || geteuid() == 0)
        return true;
    fail(error, _("cannot use %s, because it is setuid"), program);
    return advise(error, _("Allow unprivileged user namespaces, and then run: sudo chmod u-s %s"),
                  program);
}

const char *bwrap_find(Error *error)
{
    for (size_t i = 0; i < COUNT(locations); i++)
        if (access(locations[i], X_OK) == 0)
            return check_mode(locations[i], error) ? locations[i] : NULL;
    fail(error, _("bubblewrap is not installed: %s is missing"), locations[0]);
    advise(
        error, "%s",
        access("/etc/NIXOS", F_OK) == 0
            ? _("Add bubblewrap to environment.systemPackages. One in a profile of yours is not used.")
            : _("Install it with one of: sudo apt install bubblewrap, sudo dnf install "
                "bubblewrap, sudo pacman -S bubblewrap, sudo zypper install bubblewrap"));
    return NULL;
}

bool bwrap_start(Bwrap *bwrap, const List *options, const char *binary, Error *error)
{
    const char *program = bwrap_find(error);
    if (program == NULL)
        return false;
    autolist command = {0};
    list_add(&command, program);
    list_extend(&command, options);
    LIST_ADD(&command, "--", binary, INIT_COMMAND);

    int error_output[2] = {-1, -1};
    int channel[2] = {-1, -1};
    const bool connected = pipe_open(error_output) && socket_pair_open(channel);
    /* Standard error must not be the terminal, because init would inherit it. */
    const Process process = {
        &command, .descriptors = {[STDERR_FILENO] = error_output[1], [INIT_CHANNEL] = channel[1]},
        .detached = true};
    *bwrap = (Bwrap){connected ? process_start(&process) : -1, channel[0], error_output[0],
                     error_output[1]};
    close_descriptor(&channel[1]);
    if (bwrap->pid > 0)
        return true;
    fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
    bwrap_wait(bwrap);
    return false;
}

/*
 * The kernel kills bubblewrap when the pipe loses its reader. --die-with-parent could strike just
 * after bubblewrap has forked, and its child would then wait for ever.
 */
bool bwrap_die_with_us(Bwrap *bwrap, Error *error)
{
    autoclose int fd = bwrap->error_input;
    bwrap->error_input = -1;
    return (fcntl(fd, F_SETOWN, bwrap->pid) == 0 && fcntl(fd, F_SETSIG, SIGKILL) == 0 &&
            fcntl(fd, F_SETFL, O_ASYNC) == 0) ||
           fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
}

bool bwrap_await_message(const Bwrap *bwrap)
{
    autoclose int process = (int)syscall(SYS_pidfd_open, bwrap->pid, 0);
    struct pollfd watched[] = {{bwrap->channel, POLLIN, 0}, {process, POLLIN, 0}};
    while (poll(watched, COUNT(watched), -1) < 0 && errno == EINTR)
        continue;
    return watched[1].revents == 0;
}

bool bwrap_explain(Bwrap *bwrap, Error *error)
{
    /* Whatever is left of the sandbox would keep the pipe from ending. */
    close_descriptor(&bwrap->error_input);
    shutdown(bwrap->channel, SHUT_RDWR);
    kill(-bwrap->pid, SIGKILL);
    autofree char *text = file_read_descriptor(bwrap->error_output, MAX_ERROR_BYTES, NULL);
    autolist lines = list_split(text ? text : "", "\n");
    const char *error_text =
        lines.count > 0 ? lines.items[0] : _("bubblewrap ended without a word");
    for (size_t i = 0; i < COUNT(namespace_errors); i++) {
        if (strstr(error_text, namespace_errors[i]) != NULL) {
            fail(error, "%s", _("cannot start the sandbox: user namespaces are restricted here"));
            advise(error, "%s", error_text);
            return userns_advise(error);
        }
    }
    return fail(error, _("cannot start the sandbox: %s"), error_text);
}

void bwrap_wait(Bwrap *bwrap)
{
    if (bwrap->pid > 0)
        process_wait(bwrap->pid);
    bwrap->pid = -1;
    close_descriptor(&bwrap->channel);
    close_descriptor(&bwrap->error_output);
    close_descriptor(&bwrap->error_input);
}
