/* The kernel is asked through sock_diag(7), as ss(8) does. */
#include "wrapper/gate/peer.h"

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>

#include "wrapper/gate/netns_socket.h"

typedef union {
    struct sockaddr any;
    struct sockaddr_in four;
    struct sockaddr_in6 six;
} Endpoint;

static int netns_diag = -1;
static int machine_diag = -1;
static int listing_diag = -1; /* for peer_servers(), which runs in another thread */

void peer_init_netns(void)
{
    netns_diag = netns_socket(AF_NETLINK, SOCK_DGRAM);
    listing_diag = netns_socket(AF_NETLINK, SOCK_DGRAM);
}

static void split(const Endpoint *endpoint, uint32_t address[4], uint16_t *port)
{
    const bool ipv4 = endpoint->any.sa_family == AF_INET;
    if (ipv4)
        address[0] = endpoint->four.sin_addr.s_addr;
    else
        memcpy(address, &endpoint->six.sin6_addr, sizeof endpoint->six.sin6_addr);
    *port = ipv4 ? endpoint->four.sin_port : endpoint->six.sin6_port;
}

PeerState peer_state(int fd, bool in_netns)
{
    Endpoint own = {.six = {0}};
    Endpoint peer = {.six = {0}};
    /* A connection that was reset has no peer. */
    if (getpeername(fd, &peer.any, &(socklen_t){sizeof peer}) != 0 ||
        getsockname(fd, &own.any, &(socklen_t){sizeof own}) != 0)
        return errno == ENOTCONN ? PEER_CLOSED : PEER_UNKNOWN;

    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST},
                 {(uint8_t)own.any.sa_family, IPPROTO_TCP,
                  .id.idiag_cookie = {INET_DIAG_NOCOOKIE, INET_DIAG_NOCOOKIE}}};
    split(&peer, request.body.id.idiag_src, &request.body.id.idiag_sport);
    split(&own, request.body.id.idiag_dst, &request.body.id.idiag_dport);
    struct {
        struct nlmsghdr header;
        struct inet_diag_msg body;
    } reply;

    if (!in_netns && machine_diag < 0)
        machine_diag = socket(AF_NETLINK, SOCK_DGRAM, NETLINK_SOCK_DIAG);
    const int diag = in_netns ? netns_diag : machine_diag;
    /* An error proves nothing, since a kernel without tcp_diag also says "no such socket". */
    if (send(diag, &request, sizeof request, 0) < 0 ||
        recv(diag, &reply, sizeof reply, MSG_DONTWAIT) != (ssize_t)sizeof reply ||
        reply.header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
        return PEER_UNKNOWN;
    /* A socket loses its inode with its last descriptor. */
    return reply.body.idiag_inode == 0 ? PEER_CLOSED : PEER_OPEN;
}

static bool is_on_loopback(const struct inet_diag_msg *server)
{
    const uint32_t *address = server->id.idiag_src;
    if (server->idiag_family == AF_INET)
        return address[0] == INADDR_ANY || address[0] == htonl(INADDR_LOOPBACK);
    return (address[0] | address[1] | address[2]) == 0 && ntohl(address[3]) <= 1;
}

static void add_servers(Ports *ports, uint8_t family)
{
    struct {
        struct nlmsghdr header;
        struct inet_diag_req_v2 body;
    } request = {{sizeof request, SOCK_DIAG_BY_FAMILY, .nlmsg_flags = NLM_F_REQUEST | NLM_F_DUMP},
                 {family, IPPROTO_TCP, .idiag_states = 1U << TCP_LISTEN}};
    if (send(listing_diag, &request, sizeof request, 0) < 0)
        return;
    /* The kernel makes each part of the list while the one before is read, so this never waits. */
    char bytes[32768];
    for (ssize_t got; (got = recv(listing_diag, bytes, sizeof bytes, MSG_DONTWAIT)) > 0;) {
        struct {
            struct nlmsghdr header;
            struct inet_diag_msg body;
        } reply;
        for (size_t at = 0; at + sizeof reply <= (size_t)got;
             at += NLMSG_ALIGN(reply.header.nlmsg_len)) {
            memcpy(&reply, bytes + at, sizeof reply);
            if (reply.header.nlmsg_type == SOCK_DIAG_BY_FAMILY && is_on_loopback(&reply.body))
                ports_add(ports, ntohs(reply.body.id.idiag_sport));
        }
    }
}

Ports peer_servers(void)
{
    Ports ports = {0};
    add_servers(&ports, AF_INET);
    add_servers(&ports, AF_INET6);
    return ports;
}
