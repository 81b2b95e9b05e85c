/*
 * The gate: a confined process outside the sandbox, and its only way to the network.
 *
 *   supervisor  VARIABLE, PASSWORD, ASKS, RULES, LISTENER and TAP in any number, then START
 *   gate        READY, or CANNOT_CONFINE or CANNOT_LISTEN
 *   gate        REFUSED, with a socket on which it waits for one byte of Answer
 *   supervisor  RULES whenever they change; at last it closes the channel
 *
 * A connection to a port without a listener never reaches the gate. So REFUSED also tells of a
 * lookup, as a target without a port, and with HOST_ALLOWED of the connection that has followed it.
 */
#pragma once

#define GATE_COMMAND "--gate-stage"

/* The proxy in a network of the sandbox's own. No program there can bind so low a port. */
#define GATE_OWN_ADDRESS "127.64.0.1"
enum {
    GATE_OWN_PORT = 888,
    GATE_CHANNEL = 3
};

/* How `why` asks the proxy for a HostOutcome. */
#define GATE_VERDICT_METHOD "WHY"
#define GATE_VERDICT_FIELD "Scopeshelf-Verdict"

typedef enum {
    ANSWER_NO,
    ANSWER_HOST,
    ANSWER_DOMAIN
} Answer;

int gate_main(void);
