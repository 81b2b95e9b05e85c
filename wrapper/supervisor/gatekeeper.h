/* The supervisor's side of the gate. */
#pragma once

#include <event2/event.h>

#include "wrapper/gate/gate.h"
#include "wrapper/supervisor/supervisor.h"

typedef struct Gatekeeper Gatekeeper;

typedef struct {
    /* The gate waits until an Answer is written to `line`, or it is closed. The callee owns it. */
    void (*on_refusal)(void *context, const Target *target, HostOutcome outcome, int line);
    void (*on_death)(void *context);
    void *context;
} GateEvents;

/* Starts the gate and opens the published ports. It gets ready while the sandbox starts. */
Gatekeeper *gatekeeper_start(const Launch *launch, bool asks, Error *error);
/* Joins it to the init behind `channel`, and waits until it listens. */
bool gatekeeper_connect(Gatekeeper *keeper, int channel, Error *error);
void gatekeeper_watch(Gatekeeper *keeper, struct event_base *loop, GateEvents events);
bool gatekeeper_has_news(const Gatekeeper *keeper);
/* First passes on what has not been read yet. */
void gatekeeper_unwatch(Gatekeeper *keeper);
/* Hands over the scope's filter again. */
void gatekeeper_update(Gatekeeper *keeper);
/* Call when the sandbox is gone. Like gatekeeper_unwatch(), it accepts NULL. */
void gatekeeper_end(Gatekeeper *keeper);
