#include "wrapper/check/probe.h"

#include <arpa/inet.h>
#include <netinet/in.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/check/system_probes.h"
#include "wrapper/check/tls_probes.h"
#include "wrapper/gate/client.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/socket.h"

enum {
    ANSWER_MILLISECONDS = 3000,
    MAX_MEGABYTES = 256,
    SMALLEST_PAGE_BYTES = 4096
};

/* `where` is a path, an abstract socket name after an @, or a loopback port. */
static SocketAddress address_for(const char *where)
{
    uint64_t port;
    if (text_number(where, UINT16_MAX, &port))
        return socket_address(loopback_addresses().items, (uint16_t)port);
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    if (snprintf(local.sun_path, sizeof local.sun_path, "%s", where) >=
        (int)sizeof local.sun_path) {
        errno = ENAMETOOLONG;
        perror(where);
        exit(STATUS_CANNOT_RUN);
    }
    if (*where == '@')
        local.sun_path[0] = '\0';
    SocketAddress address = {.length = sizeof local};
    memcpy(&address.storage, &local, sizeof local);
    return address;
}

static int connect_to(const char *where, int type)
{
    const SocketAddress address = address_for(where);
    int fd = socket(address.storage.ss_family, type, 0);
    if (fd >= 0 && connect(fd, (const struct sockaddr *)&address.storage, address.length) != 0)
        close_descriptor(&fd);
    return fd;
}

/* Leaves a child that listens. "tcp" and "udp" print the port chosen; "udp" echoes one datagram. */
static bool listen_at(const char *where)
{
    const bool datagrams = text_equal(where, "udp");
    SocketAddress address = address_for(datagrams || text_equal(where, "tcp") ? "0" : where);
    struct sockaddr *raw = (struct sockaddr *)&address.storage;
    autofree char *folder = path_parent(where);
    autoclose int fd = socket(raw->sa_family, datagrams ? SOCK_DGRAM : SOCK_STREAM, 0);
    if ((*where == '/' && !folder_create(folder)) || bind(fd, raw, address.length) != 0 ||
        (!datagrams && listen(fd, 8) != 0))
        return false;
    struct sockaddr_in bound = {0};
    if (raw->sa_family == AF_INET &&
        getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0)
        printf("%u\n", ntohs(bound.sin_port));
    if (!datagrams)
        return probe_fork() != 0 || pause() == 0;
    char byte;
    return probe_fork() != 0 || (recvfrom(fd, &byte, 1, 0, raw, &address.length) == 1 &&
                                 sendto(fd, &byte, 1, 0, raw, address.length) == 1);
}

static bool can_connect(const char *where)
{
    autoclose int fd = connect_to(where, SOCK_STREAM);
    return fd >= 0;
}

static bool can_ping(const char *port)
{
    autoclose int fd = connect_to(port, SOCK_DGRAM);
    char byte = 0;
    return fd >= 0 && send(fd, &byte, 1, 0) == 1 &&
           poll(&(struct pollfd){fd, POLLIN, 0}, 1, ANSWER_MILLISECONDS) == 1 &&
           recv(fd, &byte, 1, 0) == 1;
}

/* Connects through the gate if there is one, and directly otherwise. */
static bool can_connect_by_proxy(const char *name, const char *port)
{
    AUTO(error_free) Error refusal = {0};
    autoclose int fd = getenv("SCOPESHELF_GATE") ? gate_connect(name, port, &refusal)
                                                 : connect_to(port, SOCK_STREAM);
    return fd >= 0;
}

static bool can_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

static bool can_rewrite(const char *path)
{
    autoclose int fd = open(path, O_WRONLY | O_TRUNC);
    return fd >= 0;
}

static bool can_inject(void)
{
    return ioctl(STDIN_FILENO, TIOCSTI, " ") == 0;
}

static bool print_process_limit(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_NPROC, &limit) == 0 && printf("%ju\n", (uintmax_t)limit.rlim_max) > 0;
}

/* Leaves a child that uses this much memory, and prints its PID once it does. */
static bool hold_megabytes(const char *amount)
{
    uint64_t megabytes;
    int ready[2];
    if (!text_number(amount, MAX_MEGABYTES, &megabytes) || !pipe_open(ready))
        return false;
    const pid_t child = probe_fork();
    if (child != 0)
        return child > 0 && close(ready[1]) == 0 && read(ready[0], &(char){0}, 1) == 1 &&
               printf("%d\n", child) > 0;
    autofree char *memory = xmalloc(megabytes << 20);
    for (size_t at = 0; at < megabytes << 20; at += SMALLEST_PAGE_BYTES)
        ((volatile char *)memory)[at] = 1;
    return write(ready[1], "", 1) == 1 && pause() == 0;
}

/* Makes standard input the controlling terminal, which only a session leader can, and runs sh. */
static bool run_on_terminal(const char *script)
{
    if (ioctl(STDIN_FILENO, TIOCSCTTY, 0) == 0)
        execl("/bin/sh", "sh", "-c", script, (char *)NULL);
    _exit(STATUS_FAILURE);
}

static const Probe probes[] = {
    {"on-terminal", .run1 = run_on_terminal},
    {"listen", .run1 = listen_at},
    {"connect", .run1 = can_connect},
    {"ping", .run1 = can_ping},
    {"proxy", .run2 = can_connect_by_proxy},
    {"tls-serve", .run2 = probe_tls_serve},
    {"tls-fetch", .run2 = probe_tls_fetch},
    {"rename", .run2 = can_rename},
    {"rewrite", .run1 = can_rewrite},
    {"inject", .run0 = can_inject},
    {"process-limit", .run0 = print_process_limit},
    {"hold-megabytes", .run1 = hold_megabytes},
    {0},
};

int probe_main(char **words)
{
    const Probe *const tables[] = {probes, system_probes};
    const char *first = words[0] && words[1] ? words[1] : "";
    const char *second = *first && words[2] ? words[2] : "";
    for (size_t i = 0; i < COUNT(tables); i++)
        for (const Probe *probe = tables[i]; probe->verb != NULL; probe++)
            if (text_equal(probe->verb, words[0]))
                return !(probe->run0   ? probe->run0()
                         : probe->run1 ? probe->run1(first)
                                       : probe->run2(first, second));
    return STATUS_NOT_FOUND;
}
