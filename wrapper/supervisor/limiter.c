#include "wrapper/supervisor/limiter.h"

#include <inttypes.h>
#include <sys/resource.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/init_channel.h"
#include "wrapper/limits/enforcer.h"
#include "wrapper/limits/process_limit.h"
#include "wrapper/supervisor/task.h"

enum {
    MIN_PAUSE_MILLISECONDS = 100,
    MAX_PAUSE_MILLISECONDS = 1000,
    PAUSE_FACTOR = 20 /* the pause after a check is this many times as long as the check */
};

static const struct {
    const char *option;
    const char *key;
    const char *event; /* in the log */
} resources[RESOURCE_COUNT] = {
    [RESOURCE_MEMORY] = {"--memory", "limits.memory", "memory-cap"},
    [RESOURCE_PROCESSES] = {"--processes", "limits.processes", "process-cap"},
};

struct Limiter {
    const Scope *scope;
    const Meter *meter;
    Reporter *reporter;
    List full_folders; /* as the user has been told */
    TaskQueue *tasks;  /* NULL without a cap, like the next two */
    struct event *pause;
    struct event *notified; /* also NULL without a cgroup */
    /* While a task runs, these three are its own. */
    Enforcer enforcer;
    Incident incident;
    int64_t check_microseconds;
};

static char *hint_for(const Scope *scope, Resource resource)
{
    const Origin origin =
        resource == RESOURCE_MEMORY ? scope->limits.memory_origin : scope->limits.processes_origin;
    if (resource == RESOURCE_MEMORY && scope->limits.memory == 0)
        return xstrdup(_("For more, start with a --memory that is above this machine's."));
    if (origin.layer == LAYER_MANAGED)
        return xstrdup(_("Only your administrator can change the managed policy."));
    if (origin.layer == LAYER_COMMAND_LINE || origin.source == NULL)
        return xasprintf(_("For more, start with a higher %s."), resources[resource].option);
    autofree char *file = path_abbreviate(origin.source, scope->home);
    return xasprintf(_("For more, raise %s in %s."), resources[resource].key, file);
}

static char *describe_outcome(const Incident *incident)
{
    if (incident->kind == INCIDENT_HOG && incident->count == 1)
        return xasprintf(_("%s was ended"), incident->example.name);
    if (incident->kind == INCIDENT_HOG)
        return xasprintf(_("%s and %zu more were ended"), incident->example.name,
                         incident->count - 1);
    if (incident->resource == RESOURCE_PROCESSES)
        return xstrdup(_("a program could not start another"));
    return xstrdup(incident->kind == INCIDENT_KERNEL ? _("the kernel ended a process")
                                                     : _("files and shared memory fill it"));
}

static void tell_incident(const Limiter *limiter)
{
    const Resource resource = limiter->incident.resource;
    const uint64_t cap = limiter->enforcer.caps[resource];
    autofree char *amount =
        resource == RESOURCE_MEMORY ? text_from_size(cap) : xasprintf("%" PRIu64, cap);
    autofree char *cause =
        resource == RESOURCE_MEMORY
            ? xasprintf(_("the sandbox reached its memory cap of %s"), amount)
            : xasprintf(_("the sandbox reached its cap of %s processes and threads"), amount);
    autofree char *outcome = describe_outcome(&limiter->incident);
    autofree char *hint = hint_for(limiter->scope, resource);
    reporter_tell(limiter->reporter, "%s: %s. %s", cause, outcome, hint);
    reporter_log(limiter->reporter, resources[resource].event, amount,
                 limiter->incident.kind == INCIDENT_HOG ? limiter->incident.example.name : NULL);
}

static void check(void *context)
{
    Limiter *limiter = context;
    const int64_t began = clock_microseconds();
    limiter->incident = enforcer_check(&limiter->enforcer);
    limiter->check_microseconds = clock_microseconds() - began;
}

static void end_hog(void *context)
{
    Limiter *limiter = context;
    enforcer_end_hog(&limiter->enforcer, &limiter->incident);
}

static void begin_pause(void *context)
{
    const Limiter *limiter = context;
    const int64_t wanted = limiter->check_microseconds * PAUSE_FACTOR / 1000;
    const int milliseconds =
        limiter->incident.kind == INCIDENT_HOG
            ? MIN_PAUSE_MILLISECONDS
            : (int)MIN(MAX(wanted, MIN_PAUSE_MILLISECONDS), MAX_PAUSE_MILLISECONDS);
    const struct timeval length = {milliseconds / 1000, milliseconds % 1000 * 1000L};
    evtimer_add(limiter->pause, &length);
}

/* The user is told before the hog ends, since after that the shell's prompt is on the screen. */
static void on_checked(void *context)
{
    Limiter *limiter = context;
    limiter_tell_full_folders(limiter);
    if (limiter->incident.kind != INCIDENT_NONE)
        tell_incident(limiter);
    if (limiter->incident.kind == INCIDENT_HOG)
        task_queue_add(limiter->tasks, (Task){NULL, end_hog, begin_pause, limiter});
    else
        begin_pause(limiter);
}

static void on_due(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Limiter *limiter = context;
    task_queue_add(limiter->tasks, (Task){NULL, check, on_checked, limiter});
}

/* One check finds one incident, so even with a cgroup another check follows it. */
static void on_pause_over(evutil_socket_t fd, short what, void *context)
{
    Limiter *limiter = context;
    if (limiter->notified != NULL && limiter->incident.kind == INCIDENT_NONE)
        event_add(limiter->notified, NULL);
    else
        on_due(fd, what, limiter);
}

Limiter *limiter_new(struct event_base *loop, const Scope *scope, const Meter *meter, bool is_shell,
                     Reporter *reporter)
{
    Limiter *limiter = NEW(Limiter, scope, meter, reporter,
                           .enforcer = {meter,
                                        {[RESOURCE_MEMORY] = scope->limits.memory,
                                         [RESOURCE_PROCESSES] = scope->limits.processes},
                                        .command_is_shell = is_shell});
    if (scope->limits.memory == 0 && scope->limits.processes == 0)
        return limiter;
    limiter->tasks = task_queue_new(loop);
    limiter->pause = evtimer_new(loop, on_pause_over, limiter);
    if (meter_notifications(meter) >= 0)
        limiter->notified = event_new(loop, meter_notifications(meter), EV_READ, on_due, limiter);
    return limiter;
}

/* If a message fails, init is gone, and the loop will say so. */
void limiter_prepare_command(const Limiter *limiter, int channel)
{
    struct rlimit inherited = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NPROC, &inherited);
    const uint64_t limit = process_limit(limiter->scope->limits.processes, inherited.rlim_cur,
                                         meter_processes_outside());
    message_send(channel, TO_INIT_PROCESS_LIMIT, (int)MIN(limit, INT_MAX));
    if (meter_cgroup_entry(limiter->meter) >= 0)
        message_send_descriptor(channel, TO_INIT_CGROUP, 0, meter_cgroup_entry(limiter->meter));
    meter_set_expendable(limiter->meter, true);
}

void limiter_begin(Limiter *limiter, pid_t command)
{
    meter_set_expendable(limiter->meter, false);
    limiter->enforcer.command = command;
    if (limiter->tasks != NULL)
        on_pause_over(-1, 0, limiter);
}

void limiter_tell_full_folders(Limiter *limiter)
{
    const List full = meter_full_folders(limiter->meter);
    EACH(folder, &full) {
        if (list_has(&limiter->full_folders, *folder))
            continue;
        autofree char *shown = path_abbreviate(*folder, limiter->scope->home);
        autofree char *hint = hint_for(limiter->scope, RESOURCE_MEMORY);
        reporter_tell(limiter->reporter,
                      _("%s is full, so writes there fail. It is kept in memory. %s"), shown, hint);
        reporter_log(limiter->reporter, "filled", *folder, NULL);
    }
    list_free(&limiter->full_folders);
    limiter->full_folders = full;
}

/* The kernel may have ended the command itself, which leaves no time for a check before this. */
static void tell_last_incidents(Limiter *limiter)
{
    while ((limiter->incident = enforcer_check(&limiter->enforcer)).kind == INCIDENT_KERNEL)
        tell_incident(limiter);
}

void limiter_free(Limiter *limiter)
{
    if (limiter->tasks != NULL) {
        task_queue_free(limiter->tasks);
        event_free(limiter->pause);
    }
    if (limiter->notified != NULL) {
        event_free(limiter->notified);
        tell_last_incidents(limiter);
    }
    limiter_tell_full_folders(limiter);
    enforcer_free(&limiter->enforcer);
    list_free(&limiter->full_folders);
    free(limiter);
}
