#include "wrapper/gate/tap.h"

#include <errno.h>
#include <pthread.h>
#include <sys/socket.h>

#include "wrapper/init/protocol.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int tap = -1;

void tap_open(int fd)
{
    tap = fd;
}

int tap_socket(int family, int type)
{
    automessage answer = {.fd = -1};
    pthread_mutex_lock(&lock);
    const bool answered =
        message_send(tap, type == SOCK_STREAM ? MESSAGE_STREAM_SOCKET : MESSAGE_DATAGRAM_SOCKET,
                     family) &&
        message_receive(tap, &answer);
    pthread_mutex_unlock(&lock);
    errno = answered ? answer.value : EPIPE;
    return message_take_descriptor(&answer);
}

int tap_stream_socket(int family)
{
    return tap_socket(family, SOCK_STREAM);
}
