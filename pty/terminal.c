#include "pty/terminal.h"

#include <sys/ioctl.h>
#include <sys/select.h>

#include "base/alloc.h"

enum {
    OPEN_FLAGS = O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC,
    /* With a VMIN of 1, VTIME has no effect, so this value can tell our raw mode from any other. */
    RAW_MODE_MARKER = 173
};

static bool is_controlling(int fd)
{
    return tcgetsid(fd) == getsid(0);
}

static int reopen(int fd)
{
    const char *name = is_controlling(fd) ? "/dev/tty" : ttyname(fd);
    const int own = name ? open(name, OPEN_FLAGS) : -1;
    /* After su(1) the device belongs to somebody else. A copy of the descriptor still works. */
    return own >= 0 ? own : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

Terminal *terminal_open(void)
{
    int standard = STDIN_FILENO;
    while (standard <= STDERR_FILENO && !isatty(standard))
        standard++;
    const int fd = standard <= STDERR_FILENO ? reopen(standard) : open("/dev/tty", OPEN_FLAGS);
    if (fd < 0)
        return NULL;

    Terminal *terminal = NEW(Terminal, .fd = fd, .blocks = !(fcntl(fd, F_GETFL) & O_NONBLOCK));
    struct stat status;
    if (fstat(standard <= STDERR_FILENO ? standard : fd, &status) == 0)
        terminal->device = status.st_rdev;
    return terminal;
}

void terminal_close(Terminal *terminal)
{
    if (terminal == NULL)
        return;
    terminal_restore(terminal);
    close(terminal->fd);
    free(terminal);
}

bool terminal_is_on(const Terminal *terminal, int fd)
{
    struct stat status;
    if (terminal == NULL || !isatty(fd) || fstat(fd, &status) != 0)
        return false;
    return status.st_rdev == terminal->device ||
           (is_controlling(fd) && is_controlling(terminal->fd));
}

bool terminal_is_controlling(const Terminal *terminal)
{
    return is_controlling(terminal->fd);
}

bool terminal_is_foreground(const Terminal *terminal)
{
    /* A terminal that is not the controlling one has no background. */
    const pid_t group = tcgetpgrp(terminal->fd);
    return group < 0 || group == getpgrp();
}

/* On macOS, isatty stays true for /dev/tty after a hang-up. */
bool terminal_is_gone(const Terminal *terminal)
{
    struct termios modes;
    return tcgetattr(terminal->fd, &modes) != 0;
}

bool terminal_is_cooked(const Terminal *terminal)
{
    struct termios modes;
    return tcgetattr(terminal->fd, &modes) == 0 && (modes.c_lflag & ICANON) &&
           (modes.c_lflag & ECHO);
}

bool terminal_is_taken(const Terminal *terminal)
{
    struct termios modes;
    return tcgetattr(terminal->fd, &modes) == 0 && !(modes.c_lflag & ICANON) &&
           modes.c_cc[VTIME] == RAW_MODE_MARKER;
}

bool terminal_adds_returns(const Terminal *terminal)
{
    struct termios modes;
    return (!terminal->raw || terminal->shared) && tcgetattr(terminal->fd, &modes) == 0 &&
           (modes.c_oflag & OPOST) && (modes.c_oflag & ONLCR);
}

void terminal_copy_modes(const Terminal *terminal, int pty)
{
    struct termios modes;
    if (tcgetattr(terminal->fd, &modes) == 0)
        tcsetattr(pty, TCSANOW, &modes);
}

void terminal_copy_size(const Terminal *terminal, int pty)
{
    struct winsize size;
    if (ioctl(terminal->fd, TIOCGWINSZ, &size) == 0)
        ioctl(pty, TIOCSWINSZ, &size);
}

/* This uses select(2), because poll(2) fails on macOS's terminals. */
static int wait_until_ready(int fd, bool writing, struct timeval *timeout)
{
    fd_set set;
    FD_ZERO(&set);
    FD_SET(fd, &set);
    return select(fd + 1, writing ? NULL : &set, writing ? &set : NULL, NULL, timeout);
}

size_t terminal_read_typeahead(const Terminal *terminal, char *bytes, size_t size)
{
    struct termios modes;
    if (tcgetattr(terminal->fd, &modes) != 0 || !(modes.c_lflag & ICANON))
        return 0;
    size_t length = 0;
    while (length + 1 < size && wait_until_ready(terminal->fd, false, &(struct timeval){0}) > 0) {
        const ssize_t got = terminal_read_some(terminal, bytes + length, size - length - 1);
        if (got < 0 || terminal_is_gone(terminal))
            break;
        length += (size_t)got;
        if (got == 0 || bytes[length - 1] != '\n')
            bytes[length++] = (char)modes.c_cc[VEOF];
    }
    return length;
}

void terminal_make_raw(Terminal *terminal, bool shared)
{
    if (!terminal->raw && tcgetattr(terminal->fd, &terminal->saved) != 0)
        return;
    struct termios modes = terminal->saved;
    cfmakeraw(&modes);
    modes.c_cflag = terminal->saved.c_cflag;
    modes.c_cc[VTIME] = RAW_MODE_MARKER;
    if (shared)
        modes.c_oflag = terminal->saved.c_oflag;
    terminal->raw = true;
    terminal->shared = shared;
    /* Not TCSAFLUSH, which would discard what was typed ahead. */
    tcsetattr(terminal->fd, TCSANOW, &modes);
}

void terminal_restore(Terminal *terminal)
{
    /* Modes saved from another scopeshelf's raw mode are stale once it has restored its own. */
    const bool stale =
        terminal->saved.c_cc[VTIME] == RAW_MODE_MARKER && !terminal_is_taken(terminal);
    if (terminal->raw && !stale && terminal_is_foreground(terminal))
        tcsetattr(terminal->fd, TCSANOW, &terminal->saved);
    terminal->raw = false;
}

/* A descriptor that the calling shell shares is non-blocking only for the length of one call. */
static int begin_nonblocking(const Terminal *terminal)
{
    const int flags = terminal->blocks ? fcntl(terminal->fd, F_GETFL) : 0;
    if (terminal->blocks)
        fcntl(terminal->fd, F_SETFL, flags | O_NONBLOCK);
    return flags;
}

ssize_t terminal_read_some(const Terminal *terminal, char *bytes, size_t size)
{
    const int flags = begin_nonblocking(terminal);
    const ssize_t got = read(terminal->fd, bytes, size);
    if (terminal->blocks)
        fcntl(terminal->fd, F_SETFL, flags);
    return got;
}

ssize_t terminal_write_some(const Terminal *terminal, const char *bytes, size_t length)
{
    if (length == 0)
        return 0;
    const int flags = begin_nonblocking(terminal);
    const ssize_t wrote = write(terminal->fd, bytes, length);
    const bool is_full = wrote < 0 && (errno == EAGAIN || errno == EINTR);
    if (terminal->blocks)
        fcntl(terminal->fd, F_SETFL, flags);
    return is_full ? 0 : wrote;
}

void terminal_write(const Terminal *terminal, const char *bytes, size_t length)
{
    for (size_t done = 0; done < length;) {
        const ssize_t wrote = terminal_write_some(terminal, bytes + done, length - done);
        if (wrote < 0 ||
            (wrote == 0 && wait_until_ready(terminal->fd, true, &(struct timeval){2, 0}) == 0))
            return;
        done += (size_t)wrote;
    }
}
