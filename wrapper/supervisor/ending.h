/* How a running sandbox ends. Any part of the supervisor may end it. */
#pragma once

#include "base/error.h"
#include "wrapper/config/config.h"
#include <event2/event.h>

typedef struct {
    struct event_base *loop;
    Error *error;    /* says why, where the status is scopeshelf's own */
    Config *restart; /* the grants that the user wants to start again with */
    int status;
    int grace;   /* milliseconds that what still runs gets to answer SIGHUP */
    bool exited; /* the command has, by itself */
} Ending;

/* For its `loop`. NULL on failure. */
struct event_base *ending_open_loop(void);
/* Both end the event loop. */
void ending_set(Ending *ending, int status);
void ending_hang_up(Ending *ending, int signal_number);
