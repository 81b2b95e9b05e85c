/* One running sandbox, as the supervisor's files share it. */
#pragma once

#include <event2/event.h>

#include "wrapper/host/watched.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/supervisor/gatekeeper.h"
#include "wrapper/supervisor/job.h"

typedef struct {
    Watched *watched;
    struct event *settled;
    struct event *messages; /* of the guard */
    List paths;             /* as they are shown */
    bool ending;
    size_t repositories; /* how many of the paths */
} Changes;

typedef struct {
    const Launch *launch;
    Sandbox *sandbox;
    Changes changes;
    Error *error;
    struct event_base *loop;
    Job job;
    Gatekeeper *gate;   /* NULL without the filter */
    List refused_hosts; /* that the user has been told of */
    List untold;
    int status;
    int grace;
    bool interrupted;     /* by Ctrl-C */
    bool interrupt_group; /* which the raw terminal has told nobody else of */
} Supervisor;

/* One "scopeshelf:" line, as soon as it can be written without harm to what is on the screen. */
void tell(Supervisor *supervisor, const char *format, ...) PRINTF(2, 3);

void tell_the_rest(Supervisor *supervisor);

/* Ends the event loop. */
void supervisor_finish(Supervisor *supervisor, int status);

void changes_begin(Supervisor *supervisor);
void changes_look(Supervisor *supervisor, Look look);
/* Call when the sandbox has ended. */
void changes_end(Supervisor *supervisor);

/* What the gate has to report. */
GateEvents hosts_events(Supervisor *supervisor);
