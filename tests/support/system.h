/* What the tests and the benchmark need from the system: linux.c or darwin.c. */
#pragma once

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/types.h>
#include <termios.h>
#include <unistd.h>

#ifdef __APPLE__
#define BY_SYSTEM(on_linux, on_macos) on_macos
#else
#define BY_SYSTEM(on_linux, on_macos) on_linux
#endif

#define ON_MACOS BY_SYSTEM(false, true)
#define SYSTEM_PATH BY_SYSTEM("", "/opt/homebrew/bin:") "/usr/local/bin:/usr/bin:/bin"

/* Becomes root, or the closest there is. Where there is none, exits with 77 to skip the run. */
bool system_become_root(void);
/* If we are root: lets everyone open /dev/fuse, as desktops do, in a mount namespace of our own. */
bool system_share_fuse(void);
void system_close_from(int lowest);
/* Makes the kernel look to this process and its children as if it had no Landlock. */
bool system_hide_landlock(void);
bool system_hide_ipv6(void);
bool system_closes_abstract_sockets(void);
/*
 * Moves this process into a network of its own, for good. The names in its /etc/hosts lead to
 * 198.51.100.1, where its resolver is too. But private.example.test leads to 10.9.9.9,
 * loop.example.test to loopback, and both.example.test also to 2001:db8::1.
 */
bool system_enter_test_network(void);

/* Like forkpty, but the parent keeps the slave too. */
static inline pid_t fork_on_pty(int *master, int *slave, struct winsize size)
{
    *slave = -1;
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    const char *name =
        *master >= 0 && grantpt(*master) == 0 && unlockpt(*master) == 0 ? ptsname(*master) : NULL;
    if (name == NULL)
        return -1;
    *slave = open(name, O_RDWR | O_NOCTTY);
    if (*slave < 0 || ioctl(*slave, TIOCSWINSZ, &size) != 0)
        return -1;
    const pid_t child = fork();
    if (child != 0)
        return child;
    if (setsid() < 0 || ioctl(*slave, TIOCSCTTY, 0) != 0)
        _exit(99);
    close(*master);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        dup2(*slave, fd);
    if (*slave > STDERR_FILENO)
        close(*slave);
    return 0;
}
