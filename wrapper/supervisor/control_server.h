/* The supervisor's two sockets; ipc/control.h has the protocol. */
#pragma once

#include "wrapper/supervisor/offer.h"

typedef struct ControlServer ControlServer;

/* Listens outside. */
/* `on_join` takes the client. */
ControlServer *control_server_new(const OfferContext *context, const Job *job,
                                  void (*on_join)(void *owner, int client), void *owner);
/* Takes the listener that init has opened inside. */
void control_server_add_inside(ControlServer *control, int listener);
/* After the state folder was deleted: listens there again, and records the grants again. */
void control_server_restore(ControlServer *control);
/* Stops listening. */
void control_server_close(ControlServer *control);
/* Waits for the requests that are being checked. */
void control_server_free(ControlServer *control);
