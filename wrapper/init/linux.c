#include "wrapper/init/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "base/alloc.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/init/linux_seccomp.h"
#include "wrapper/init/protocol.h"

static bool send_mount_namespace(int channel)
{
    autoclose int fd = open("/proc/self/ns/mnt", O_RDONLY | O_CLOEXEC);
    return fd >= 0 && message_send_descriptor(channel, MESSAGE_MOUNTS, 0, fd);
}

static bool receive_services(int channel, List *paths)
{
    for (;;) {
        automessage message;
        if (!message_receive(channel, &message))
            return false;
        if (message.kind != MESSAGE_SERVICE)
            return message.kind == MESSAGE_MOUNTED;
        list_take(paths, steal(&message.text));
    }
}

bool confine_self(int channel)
{
    /* Anywhere but at the top of a PID namespace, confine_signal_all() would hit the user's own. */
    if (getpid() != 1) {
        errno = EPERM;
        return false;
    }
    automessage first;
    if (!message_receive(channel, &first) || first.kind != MESSAGE_NESTING)
        return false;
    const bool nesting = first.value != 0;
    autolist services = {0};
    /* Not being dumpable closes init's memory and descriptors to the processes that it starts. */
    return send_mount_namespace(channel) && prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 &&
           prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && seccomp_refuse_calls(nesting) &&
           receive_services(channel, &services) && landlock_close_sockets(&services, nesting);
}

bool confine_signal_all(int signal_number)
{
    return kill(-1, signal_number) == 0;
}
