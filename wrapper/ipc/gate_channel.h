/*
 * Between the supervisor and the gate.
 *
 *   supervisor  VARIABLE to NETNS in any number, then START
 *   gate        before START, if it was asked to CERTIFY: AUTHORITY
 *   gate        READY, or one of the CANNOT messages
 *   gate        REFUSED, with a socket on which it waits for one byte of Answer
 *   supervisor  RULES whenever they change, LISTENER, FIND_SERVERS; at last it closes the channel
 *
 * A connection to a port without a listener never reaches the gate. So REFUSED also reports a
 * lookup, as a target without a port, and with HOST_ALLOWED the connection that has followed it.
 */
#pragma once

#include "wrapper/ipc/control.h"
#include "wrapper/ipc/message.h"

#define GATE_COMMAND "--gate-stage"
#define GATE_WITH_TLS "--tls"

enum {
    GATE_CHANNEL = 3
};

enum {
    TO_GATE_VARIABLE, /* text: NAME=VALUE */
    TO_GATE_PASSWORD, /* text: USER:PASSWORD */
    TO_GATE_ASKS,     /* value: whether the user may be asked about a host */
    TO_GATE_RULES,    /* text: the filter as JSON; perhaps fd: for one byte of errno */
    TO_GATE_LISTENER, /* fd; value: the published port, or 0 for the proxy */
    TO_GATE_KEY,      /* text: HOST PLACEHOLDER KEY */
    TO_GATE_ROOT,     /* text: a certificate that servers are verified against */
    TO_GATE_CERTIFY,  /* follows the last of those two */
    TO_GATE_NETNS,    /* fd: the gate's end of the channel in netns_channel.h */
    TO_GATE_START,
    TO_GATE_FIND_SERVERS, /* answered with any number of SERVER */
};

enum {
    FROM_GATE_READY,
    FROM_GATE_REFUSED,        /* text: the target; value: the HostOutcome; fd */
    FROM_GATE_SERVER,         /* value: a port on which a program listens inside */
    FROM_GATE_AUTHORITY,      /* text: its certificate */
    FROM_GATE_FAULT,          /* text: the target; value: the SecretFault */
    FROM_GATE_CANNOT_CONFINE, /* value: errno, here and below */
    FROM_GATE_CANNOT_LISTEN,
};
