/* The gate: a confined process outside the sandbox, and its only way to the network. */
#pragma once

/* The proxy in a network of the sandbox's own. No program there can bind so low a port. */
#define GATE_OWN_ADDRESS "127.64.0.1"
enum {
    GATE_OWN_PORT = 888
};

/* How `why` asks the proxy for a HostOutcome. */
#define GATE_VERDICT_METHOD "WHY"
#define GATE_VERDICT_FIELD "Scopeshelf-Verdict"

int gate_main(void);
