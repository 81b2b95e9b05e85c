#include "tests/support/system.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool system_share_fuse(void)
{
    struct stat device;
    if (geteuid() != 0 || stat("/dev/fuse", &device) != 0 || device.st_mode & S_IWOTH)
        return true;
    return unshare(CLONE_NEWNS) == 0 && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
           mount("tmpfs", "/tmp", "tmpfs", 0, NULL) == 0 &&
           mknod("/tmp/fuse", S_IFCHR, device.st_rdev) == 0 && chmod("/tmp/fuse", 0666) == 0 &&
           mount("/tmp/fuse", "/dev/fuse", NULL, MS_BIND, NULL) == 0 && umount("/tmp") == 0;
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

bool system_closes_abstract_sockets(void)
{
    return landlock_closes_abstract_sockets();
}

bool system_hide_ipv6(void)
{
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);
    return seccomp_rule_add(filter, SCMP_ACT_ERRNO(EAFNOSUPPORT), SCMP_SYS(socket), 1,
                            SCMP_A0(SCMP_CMP_EQ, AF_INET6)) == 0 &&
           seccomp_load(filter) == 0;
}

static bool replace_file(const char *path, const char *text)
{
    return mount("tmpfs", "/tmp", "tmpfs", 0, NULL) == 0 && file_save_program("/tmp/draft", text) &&
           mount("/tmp/draft", path, NULL, MS_BIND, NULL) == 0 && umount("/tmp") == 0;
}

static bool add_address(const char *device, const char *text)
{
    autoclose int fd = socket(AF_INET, SOCK_DGRAM, 0);
    struct ifreq request = {0};
    struct sockaddr_in address = {AF_INET, .sin_addr = {inet_addr(text)}};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", device);
    memcpy(&request.ifr_addr, &address, sizeof address);
    const bool added = ioctl(fd, SIOCSIFADDR, &request) == 0;
    request.ifr_flags = IFF_UP;
    return added && ioctl(fd, SIOCSIFFLAGS, &request) == 0;
}

static bool add_ipv6_address(const char *text)
{
    autoclose int fd = socket(AF_INET6, SOCK_DGRAM, 0);
    struct {
        struct in6_addr address;
        uint32_t prefix_length;
        int device;
    } request = {.prefix_length = 128, .device = 1};
    return inet_pton(AF_INET6, text, &request.address) == 1 &&
           ioctl(fd, SIOCSIFADDR, &request) == 0;
}

static bool enter_namespaces(void)
{
    autofree char *users = xasprintf("%u %u 1", geteuid(), geteuid());
    autofree char *groups = xasprintf("%u %u 1", getegid(), getegid());
    if (geteuid() == 0)
        return unshare(CLONE_NEWNET | CLONE_NEWNS) == 0;
    return prctl(PR_SET_DUMPABLE, 1, 0, 0, 0) == 0 &&
           unshare(CLONE_NEWUSER | CLONE_NEWNET | CLONE_NEWNS) == 0 &&
           write_setting("/proc/self/setgroups", "deny") &&
           write_setting("/proc/self/uid_map", users) &&
           write_setting("/proc/self/gid_map", groups);
}

bool system_enter_test_network(void)
{
    static bool entered;
    entered =
        entered ||
        (enter_namespaces() && mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
         add_address("lo", "127.0.0.1") && add_address("lo:1", "198.51.100.1") &&
         add_address("lo:2", "10.9.9.9") && add_ipv6_address("2001:db8::1") &&
         write_setting("/proc/sys/net/ipv4/ip_unprivileged_port_start", "0") &&
         replace_file("/etc/resolv.conf", "nameserver 198.51.100.1\noptions timeout:30\n") &&
         replace_file("/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n") &&
         replace_file(
             "/etc/hosts",
             "127.0.0.1 localhost loop.example.test\n10.9.9.9 private.example.test\n"
             "2001:db8::1 both.example.test\n198.51.100.1 both.example.test api.example.test xn--bcher-kva.example.test "
             "other.test api.example.test.other.test evilexample.test\n"));
    return entered;
}
