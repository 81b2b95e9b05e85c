/* Where a sandbox finds the gate's proxy, and how its programs are told. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define ENTRANCE_USER "scopeshelf"
#define TUNNEL_COMMAND "--tunnel"

typedef struct {
    const char *address;
    uint16_t port;
    int listener;   /* on the machine's loopback; -1 if the gate listens in the sandbox's own */
    char *password; /* other users can reach that listener; NULL without one */
} Entrance;

bool entrance_open(Entrance *entrance, bool on_machine, Error *error);
void entrance_free(Entrance *entrance);

/* Sets HTTP_PROXY and its kin. */
void entrance_announce(const Entrance *entrance, List *environment);
