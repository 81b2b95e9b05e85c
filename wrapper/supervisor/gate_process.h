/* The supervisor's side of the gate. */
#pragma once

#include <event2/event.h>

#include "wrapper/ipc/gate_channel.h"
#include "wrapper/policy/policy.h"

typedef struct GateProcess GateProcess;

typedef struct {
    /* The callee owns `client`, on which the gate waits for an Answer. */
    void (*on_refusal)(void *context, const Target *target, HostOutcome outcome, int client);
    void (*on_server)(void *context, uint16_t port); /* see gate_process_find_servers() */
    void (*on_fault)(void *context, const Target *target, SecretFault fault);
    void (*on_death)(void *context);
    void *context;
} GateEvents;

/* Starts the gate and opens the published ports. It gets ready while the sandbox starts. */
GateProcess *gate_process_start(Policy *policy, bool has_terminal, Error *error);
/* Joins it to the init behind `channel`, and waits until it listens. */
bool gate_process_connect(GateProcess *gate, int channel, Error *error);
void gate_process_read(GateProcess *gate, struct event_base *loop, GateEvents events);
/* Whether it holds a connection to an unlisted host for a card. */
bool gate_process_asks(const GateProcess *gate);
bool gate_process_has_messages(const GateProcess *gate);
/* First passes on what has not been read yet. */
void gate_process_stop_reading(GateProcess *gate);
/* Sends the scope's filter again, after a change. */
void gate_process_update(GateProcess *gate);
/* Likewise, and calls `done` once the gate has opened and closed its ports: with errno, or 0. */
void gate_process_sync(GateProcess *gate, struct event_base *loop,
                       void (*done)(void *context, int cause), void *context);
/* Listens on the machine's port, and hands that to the gate. An update must follow. */
bool gate_process_publish(const GateProcess *gate, uint16_t port, Error *error);
/* Has each port reported on which a program listens inside. */
void gate_process_find_servers(const GateProcess *gate);
/* Call when the sandbox is gone. Like gate_process_stop_reading(), it accepts NULL. */
void gate_process_end(GateProcess *gate);
