#include "tests/support/system.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"

enum {
    STATUS_SKIPPED = 77
};

bool system_become_root(void)
{
    if (geteuid() != 0)
        exit(STATUS_SKIPPED);
    return true;
}

bool system_share_fuse(void)
{
    return true;
}

void system_close_from(int lowest)
{
    List names = folder_list("/dev/fd", DT_UNKNOWN);
    EACH(name, &names) {
        const int fd = (int)strtol(*name, NULL, 10);
        if (fd >= lowest)
            close(fd);
    }
    list_free(&names);
}

bool system_hide_landlock(void)
{
    return true;
}

bool system_closes_abstract_sockets(void)
{
    return false;
}

bool system_hide_ipv6(void)
{
    return false;
}

bool system_enter_test_network(void)
{
    return false;
}
