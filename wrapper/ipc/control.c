#include "wrapper/ipc/control.h"

#include <event2/util.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_ANSWER_BYTES = 64 << 20,
    BACKLOG = 16,
    TIMEOUT_SECONDS = 3
};

typedef int BindOrConnect(int fd, const struct sockaddr *address, socklen_t length);

/* An address holds about a hundred bytes, so a longer path is reached from its folder. */
static int open_socket(const char *path, BindOrConnect *bind_or_connect)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const bool is_long = strlen(path) >= sizeof address.sun_path;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", is_long ? path_name(path) : path);
    autofree char *folder = path_parent(path);
    autoclose int here = is_long ? open(".", O_RDONLY | O_CLOEXEC) : -1;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0 || evutil_make_socket_closeonexec(fd) != 0 || (is_long && chdir(folder) != 0) ||
        bind_or_connect(fd, (const struct sockaddr *)&address, sizeof address) != 0)
        close_descriptor(&fd);
    if (here >= 0 && fchdir(here) != 0)
        close_descriptor(&fd);
    return fd;
}

static int bind_and_listen(int fd, const struct sockaddr *address, socklen_t length)
{
    return bind(fd, address, length) == 0 ? listen(fd, BACKLOG) : -1;
}

static int connect_to(int fd, const struct sockaddr *address, socklen_t length)
{
    return connect(fd, address, length);
}

int control_listen(const char *path)
{
    autofree char *folder = path_parent(path);
    unlink(path);
    return folder_create(folder) ? open_socket(path, bind_and_listen) : -1;
}

int control_send(const char *path, const char *verb, const char *argument)
{
    autofree char *request = xasprintf("%s %s", verb, argument);
    errno = ENAMETOOLONG;
    int fd = strlen(request) < CONTROL_MAX_REQUEST_BYTES ? open_socket(path, connect_to) : -1;
    /* A stopped supervisor never answers; only a request waits for a person. */
    const struct timeval timeout = {text_starts(verb, "request") ? 0 : TIMEOUT_SECONDS, 0};
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) != 0 ||
        send(fd, request, strlen(request), MSG_NOSIGNAL) < 0)
        close_descriptor(&fd);
    return fd;
}

char *control_call(const char *path, const char *verb, const char *argument, bool *agreed)
{
    autoclose int fd = control_send(path, verb, argument);
    size_t length = 0;
    autofree char *answer = fd >= 0 ? file_read_descriptor(fd, MAX_ANSWER_BYTES, &length) : NULL;
    if (answer == NULL)
        return NULL;
    *agreed = length > 0 && *answer != ANSWER_NO;
    return xstrdup(answer + (length > 0));
}

void control_answer(int client, Answer answer, const char *text)
{
    autofree char *whole = xasprintf("?%s", text ? text : "");
    const size_t length = strlen(whole);
    *whole = (char)answer;
    if (evutil_make_socket_nonblocking(client) == 0)
        send(client, whole, length, MSG_NOSIGNAL);
    close(client);
}
