/* One running sandbox, as the supervisor's files share it. */
#pragma once

#include <event2/event.h>
#include <signal.h>

#include "wrapper/host/watched.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/supervisor/gatekeeper.h"
#include "wrapper/supervisor/job.h"
#include "wrapper/supervisor/question.h"

enum {
    HANDLED_SIGNALS = 10
};

typedef struct {
    struct event *events[HANDLED_SIGNALS];
    struct sigaction on_hang_up; /* as they were */
    struct sigaction on_broken_pipe;
} Signals;

typedef struct {
    Watched *watched;
    struct event *settled;
    struct event *messages; /* of the guard */
    List paths;             /* as they are shown */
    bool ending;
    size_t repositories; /* how many of the paths */
} Changes;

typedef struct {
    char *subject; /* as it is shown */
    char *cure;    /* the arguments that would allow it; may be NULL */
    Key key;       /* with `value`, the setting that would; KEY_COUNT if none may be offered */
    char *value;
} Refusal;

typedef struct {
    Refusal *items;
    size_t count;
    size_t told;
    unsigned dropped;      /* a bit for each Hazard */
    List looked_up;        /* names that no connection has followed yet */
    struct event *overdue; /* for those */
    struct event *denials; /* of paths */
    List untold;
} Refusals;

typedef struct {
    char *path;
    struct event *listeners[2]; /* outside and inside */
    size_t listening[2];        /* clients that have not spoken yet */
    size_t answering;
    time_t started;
} Lines;

typedef struct Supervisor {
    const Launch *launch;
    Error *error;
    struct event_base *loop;
    Sandbox *sandbox;
    Gatekeeper *gate; /* NULL without the filter */
    Job job;
    Signals signals;
    Changes changes;
    Refusals refusals;
    Questions questions;
    Lines lines;
    char *copy_to_paste;
    size_t logged;
    int status;
    int grace;
    bool exited;          /* the command has, by itself */
    bool interrupted;     /* by Ctrl-C */
    bool interrupt_group; /* which the raw terminal has told nobody else of */
} Supervisor;

/* Ends the event loop. */
void supervisor_finish(Supervisor *supervisor, int status);

/* tell.c */
/* One "scopeshelf:" line, as soon as it can be written without harm to what is on the screen. */
void tell(Supervisor *supervisor, const char *format, ...) PRINTF(2, 3);
void tell_the_rest(Supervisor *supervisor);
void supervisor_log(Supervisor *supervisor, const char *event, const char *subject,
                    const char *detail);

/* signals.c */
void signals_begin(Supervisor *supervisor);
void signals_hang_up(Supervisor *supervisor, int signal_number);
void signals_lose_terminal(void *context);
void signals_end(Supervisor *supervisor);
/* Call when the sandbox has ended. */
void signals_restore(const Supervisor *supervisor);
void signals_pass_on_interrupt(const Supervisor *supervisor);

/* changes.c */
void changes_begin(Supervisor *supervisor);
void changes_look(Supervisor *supervisor, Look look);
/* Makes the sandbox show `path` as its scope now says. */
bool changes_apply(Supervisor *supervisor, const char *path, Error *error);
/* Call when the sandbox has ended. */
void changes_end(Supervisor *supervisor);

/* refusals.c */
void refusals_begin(Supervisor *supervisor);
void refusals_host(Supervisor *supervisor, const Target *target, HostOutcome outcome, bool by_user);
/* For an allowed name that was looked up, and never connected to. */
void refusals_port(Supervisor *supervisor, const Target *target);
void refusals_drop(void *context, Hazard hazard);
/* Takes in the refusals of paths that have not been read yet. */
void refusals_catch_up(Supervisor *supervisor);
void refusals_end(Supervisor *supervisor);

/* hosts.c */
GateEvents hosts_events(Supervisor *supervisor);
/* Takes `line`, on which the gate or `request` waits. */
void hosts_ask(Supervisor *supervisor, const Target *target, int line, bool for_connection);
void hosts_tell_lookups(Supervisor *supervisor);

/* paths.c */
/* Takes `line`, on which `request` waits. */
void paths_ask(Supervisor *supervisor, const char *path, bool writable, int line);

/* rerun.c */
bool rerun_offer(Supervisor *supervisor);

/* drop.c */
bool drop_offer(void *supervisor, const char *bytes, size_t length);
void drop_copied(Supervisor *supervisor, int cause);

/* admission.c */
/* Whether this real path may be offered, and what is there now. */
bool admission_check(const Supervisor *supervisor, const Entry *grant, Identity *identity,
                     Error *error);
/* Likewise, with the scope that a start would have with it. */
bool admission_foresee(const Supervisor *supervisor, const Entry *grant, Scope *fresh,
                       Identity *identity, Error *error);
/* If so, it cannot change: programs are working there, on mounts that the guard would lose. */
bool admission_surrounds_writable(const Scope *scope, const char *path, Error *error);

/* grants.c */
/* For a path, `checked` is what the user was asked about; it may be NULL. */
bool grants_add(Supervisor *supervisor, const Entry *grant, const Identity *checked, Error *error);
bool grants_save(const Supervisor *supervisor, const Entry *grant, Error *error);
bool grants_revoke_host(Supervisor *supervisor, const Target *rule, Error *error);
bool grants_revoke_path(Supervisor *supervisor, const char *path, Error *error);

/* control.c */
void control_begin(Supervisor *supervisor);
void control_serve_inside(Supervisor *supervisor, int listener);
void control_end(Supervisor *supervisor);
/* Writes an answer without waiting, and closes `line`. `text` may be NULL. */
void control_answer(Supervisor *supervisor, int line, Answer answer, const char *text);
