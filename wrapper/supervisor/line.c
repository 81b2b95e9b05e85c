#include "wrapper/supervisor/line.h"

#include <errno.h>
#include <event2/util.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "wrapper/config/system.h"

enum {
    MOST_ANSWER_BYTES = 64 << 20,
    BACKLOG = 16,
    PATIENCE_SECONDS = 3
};

typedef int Joiner(int fd, const struct sockaddr *address, socklen_t length);

/* Homes can be shared between machines, and sockets cannot. */
char *line_folder(const Host *host)
{
    /* A Mac's name changes with its network. */
    return xasprintf("%s/running/%s", host->state_folder,
                     system_selected() == SYSTEM_MACOS ? "mac" : host->machine);
}

/* An address holds about a hundred bytes, so a longer path is reached from its folder. */
static int join(const char *path, Joiner *joiner)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const bool is_long = strlen(path) >= sizeof address.sun_path;
    snprintf(address.sun_path, sizeof address.sun_path, "%s", is_long ? path_name(path) : path);
    autofree char *folder = path_parent(path);
    autoclose int here = is_long ? open(".", O_RDONLY | O_CLOEXEC) : -1;
    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    if (fd < 0 || evutil_make_socket_closeonexec(fd) != 0 || (is_long && chdir(folder) != 0) ||
        joiner(fd, (const struct sockaddr *)&address, sizeof address) != 0)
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

int line_listen(const char *path)
{
    autofree char *folder = path_parent(path);
    unlink(path);
    return folder_create(folder) ? join(path, bind_and_listen) : -1;
}

char *line_call(const char *path, const char *verb, const char *argument, bool *agreed)
{
    autofree char *request = xasprintf("%s %s", verb, argument);
    errno = ENAMETOOLONG;
    autoclose int fd = strlen(request) < LINE_LONGEST ? join(path, connect_to) : -1;
    /* A stopped supervisor never answers; only a request waits for a person. */
    const struct timeval patience = {strcmp(verb, "request") == 0 ? 0 : PATIENCE_SECONDS, 0};
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0 ||
        send(fd, request, strlen(request), MSG_NOSIGNAL) < 0)
        return NULL;
    size_t length = 0;
    autofree char *answer = file_read_descriptor(fd, MOST_ANSWER_BYTES, &length);
    if (answer == NULL)
        return NULL;
    *agreed = length > 0 && *answer != ANSWER_NO;
    return xstrdup(answer + (length > 0));
}
