#include "tests/support/system.h"

#include <errno.h>
#include <sched.h>
#include <seccomp.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "wrapper/init/linux_landlock.h"

static bool write_setting(const char *path, const char *text)
{
    autoclose int fd = open(path, O_WRONLY);
    return fd >= 0 && file_write_all(fd, text, strlen(text));
}

/* Without privilege, root of a user namespace is the closest there is. */
bool system_become_root(void)
{
    autofree char *users = xasprintf("0 %u 1", geteuid());
    autofree char *groups = xasprintf("0 %u 1", getegid());
    return geteuid() == 0 ||
           (unshare(CLONE_NEWUSER) == 0 && write_setting("/proc/self/setgroups", "deny") &&
            write_setting("/proc/self/uid_map", users) &&
            write_setting("/proc/self/gid_map", groups));
}

void system_close_from(int lowest)
{
    closefrom(lowest);
}

bool system_hide_landlock(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(landlock_create_ruleset), 0) ==
               0 &&
           seccomp_load(filter) == 0;
}

bool system_guards_abstract_sockets(void)
{
    return landlock_guards_abstract_sockets();
}
