/* One running sandbox, as the supervisor's files share it. */
#pragma once

#include <event2/event.h>

#include "wrapper/supervisor/gatekeeper.h"
#include "wrapper/supervisor/job.h"

typedef struct {
    const Launch *launch;
    Error *error;
    struct event_base *loop;
    Job job;
    Gatekeeper *gate;   /* NULL without the filter */
    List refused_hosts; /* that the user has been told of */
    int status;
    int grace;
    bool interrupted;     /* by Ctrl-C */
    bool interrupt_group; /* which the raw terminal has told nobody else of */
} Supervisor;

/* One "scopeshelf:" line, as soon as it can be written without harm to what is on the screen. */
void tell(Supervisor *supervisor, const char *format, ...) PRINTF(2, 3);

/* What the gate has to report. */
GateEvents hosts_events(Supervisor *supervisor);
