#include "wrapper/init/confine.h"

#include <linux/netlink.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include "base/process.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/init/linux_seccomp.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/ipc/netns_channel.h"

static bool send_mount_namespace(int channel)
{
    autoclose int fd = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    return fd >= 0 && message_send_descriptor(channel, FROM_INIT_MOUNTS, 0, fd);
}

static bool send_file(int channel, int kind, const char *path, int flags)
{
    autoclose int fd = open(path, flags | O_CLOEXEC);
    return message_send_descriptor(channel, kind, 0, fd);
}

/* Once init is not dumpable, its own files in /proc belong to root. */
static bool send_meter_files(int channel)
{
    return send_file(channel, FROM_INIT_ROOT, "/", O_PATH) &&
           send_file(channel, FROM_INIT_OOM_SCORE, "/proc/self/oom_score_adj", O_RDWR) &&
           send_file(channel, FROM_INIT_SEGMENTS, "/proc/sysvipc/shm", O_RDONLY);
}

static bool send_listener(int channel)
{
    autoclose int fd = seccomp_report_file_calls();
    return (fd >= 0 || errno == EBUSY) &&
           message_send_descriptor(channel, FROM_INIT_MONITOR, 0, fd);
}

static bool receive_services(int channel, List *paths)
{
    for (;;) {
        automessage message;
        if (!message_receive(channel, &message))
            return false;
        if (message.kind != TO_INIT_SERVICE)
            return message.kind == TO_INIT_MOUNTED;
        list_take(paths, steal(&message.text));
    }
}

bool confine_self(int channel)
{
    /* Unless init is PID 1, confine_signal_all() would hit the user's other processes. */
    if (getpid() != 1) {
        errno = EPERM;
        return false;
    }
    if (prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0) != 0)
        return false;
    automessage first;
    if (!message_receive(channel, &first) || first.kind != TO_INIT_CONFINE)
        return false;
    const bool nesting = first.value & CONFINE_NESTING;
    autolist services = {0};
    /* Not being dumpable closes init's memory and descriptors to the processes that it starts. */
    return send_mount_namespace(channel) && send_meter_files(channel) &&
           prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           seccomp_refuse_calls(nesting) &&
           (!(first.value & CONFINE_MONITOR) || send_listener(channel)) &&
           receive_services(channel, &services) && landlock_close_sockets(&services, nesting);
}

static int make_socket(const Message *request)
{
    const int type =
        (request->kind == NETNS_STREAM_SOCKET ? SOCK_STREAM : SOCK_DGRAM) | SOCK_CLOEXEC;
    if (request->value == AF_NETLINK)
        return socket(AF_NETLINK, type, NETLINK_SOCK_DIAG);
    return socket(request->value == AF_INET6 ? AF_INET6 : AF_INET, type, 0);
}

static void *serve_sockets(void *context)
{
    const int netns_channel = *(const int *)context;
    for (;;) {
        automessage request;
        if (!message_receive(netns_channel, &request))
            return NULL;
        autoclose int fd = make_socket(&request);
        message_send_descriptor(netns_channel, request.kind, errno, fd);
    }
}

/* This needs a thread, because the gate asks while init still receives the command. */
bool confine_serve_sockets(int netns_channel)
{
    static int kept;
    kept = netns_channel;
    pthread_t thread;
    return thread_start(&thread, serve_sockets, &kept);
}

bool confine_signal_all(int signal_number)
{
    return kill(-1, signal_number) == 0;
}
