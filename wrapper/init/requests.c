#include "wrapper/init/requests.h"

#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/path.h"
#include "wrapper/ipc/init_channel.h"

enum {
    BACKLOG = 16
};

void request_listen(int channel, const Message *request)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    static int fd; /* stays open; see ipc/message.h */
    if ((fd = socket(AF_UNIX, SOCK_STREAM, 0)) >= 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 &&
        snprintf(address.sun_path, sizeof address.sun_path, "%s", request->text) <
            (int)sizeof address.sun_path &&
        bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
        listen(fd, BACKLOG) == 0)
        message_send_descriptor(channel, FROM_INIT_LISTENER, request->value, fd);
}

static bool copy(int from, const char *path, size_t max)
{
    autofree char *folder = path_parent(path);
    autoclose int to =
        mkdir(folder, 0700) == 0 ? open(path, O_WRONLY | O_CREAT | O_EXCL, 0400) : -1;
    char bytes[65536];
    for (size_t total = 0; to >= 0;) {
        const ssize_t got = read(from, bytes, sizeof bytes);
        if (got <= 0)
            return got == 0;
        errno = EFBIG;
        if ((total += (size_t)got) > max || !file_write_all(to, bytes, (size_t)got))
            break;
    }
    return false;
}

void request_copy(int channel, const Message *request)
{
    const int cause = copy(request->fd, request->text, (size_t)request->value) ? 0 : errno;
    if (cause != 0)
        unlink(request->text);
    message_send(channel, FROM_INIT_COPIED, cause);
}
