#include "wrapper/gate/netns_socket.h"

#include <pthread.h>

#include "wrapper/gate/socket.h"
#include "wrapper/ipc/netns_channel.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int netns_channel = -1;

void netns_socket_init(int fd)
{
    netns_channel = fd;
}

int netns_socket(int family, int type)
{
    automessage answer = {.fd = -1};
    pthread_mutex_lock(&lock);
    const bool answered =
        message_send(netns_channel,
                     type == SOCK_STREAM ? NETNS_STREAM_SOCKET : NETNS_DATAGRAM_SOCKET, family) &&
        message_receive(netns_channel, &answer);
    pthread_mutex_unlock(&lock);
    errno = answered ? answer.value : EPIPE;
    return message_take_descriptor(&answer);
}

int netns_stream_socket(int family)
{
    return netns_socket(family, SOCK_STREAM);
}

int netns_listen(int type, const Address *address, uint16_t port)
{
    const int fd = netns_socket(address_ipv4(address) ? AF_INET : AF_INET6, type);
    return socket_listen(fd, address, port);
}
