#include "pty/pair.h"

#include <sys/ioctl.h>

bool pty_open(int *master, int *slave)
{
    *master = posix_openpt(O_RDWR | O_NOCTTY);
    if (*master < 0 || fcntl(*master, F_SETFD, FD_CLOEXEC) != 0 || grantpt(*master) != 0 ||
        unlockpt(*master) != 0)
        return false;
    const char *name = ptsname(*master);
    *slave = name ? open(name, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    return *slave >= 0;
}

bool pty_open_controlling(int *master, int *slave)
{
    return pty_open(master, slave) && ioctl(*slave, TIOCSCTTY, 0) == 0;
}
