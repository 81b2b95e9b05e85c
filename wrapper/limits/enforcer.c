#include "wrapper/limits/enforcer.h"

#include "base/clock.h"
#include "wrapper/limits/hog.h"

enum {
    MAX_PASSES = 100,
    RELAPSE_MILLISECONDS = 3000, /* a breach this soon after a hog's end has the same cause */
    EXIT_MILLISECONDS = 2000,
    INTERRUPT_MILLISECONDS = 300, /* for a shell to show that its loop has ended */
    EXIT_INTERVAL_MILLISECONDS = 10
};

/* A loop that the kernel has refused a fork may have lost some processes by the time we look. */
static bool is_over(const Enforcer *enforcer, Members *members, Resource resource, bool refused)
{
    const uint64_t cap = enforcer->caps[resource];
    if (resource == RESOURCE_MEMORY)
        return meter_exceeds_memory(enforcer->meter, members, cap);
    return members_total(members, resource) > (refused ? cap - cap / 4 - 1 : cap);
}

static Incident check(Enforcer *enforcer, Members *members, Resource resource, uint64_t actions)
{
    History *history = &enforcer->history[resource];
    const bool kernel_acted = actions != history->kernel_actions;
    history->kernel_actions = actions;
    if (!is_over(enforcer, members, resource, kernel_acted)) {
        history->has_no_hog = false;
        return (Incident){kernel_acted ? INCIDENT_KERNEL : INCIDENT_NONE, .resource = resource};
    }
    if (clock_milliseconds() - history->ended > RELAPSE_MILLISECONDS)
        members_free(&history->members);
    const Hog hog =
        hog_choose(members, &(Breach){resource, enforcer->caps[resource], enforcer->command,
                                      enforcer->command_is_shell, &history->members});
    const bool is_news = !history->has_no_hog;
    history->has_no_hog = hog.example == NULL;
    if (hog.example == NULL)
        return (Incident){is_news ? INCIDENT_NO_HOG : INCIDENT_NONE, .resource = resource};

    Incident incident = {INCIDENT_HOG, resource, *hog.example, .shell_loops = hog.shell_loops};
    EACH(member, members)
        incident.count += member->chosen;
    members_free(&history->members);
    history->members = *members;
    *members = (Members){0};
    return incident;
}

Incident enforcer_check(Enforcer *enforcer)
{
    /* A fork loop takes memory too, and is better ended as what it is. */
    static const Resource order[] = {RESOURCE_PROCESSES, RESOURCE_MEMORY};
    const KernelActions actions = meter_kernel_actions(enforcer->meter);
    automembers members = meter_list(enforcer->meter);
    Incident incident = {.kind = INCIDENT_NONE};
    for (size_t i = 0; i < COUNT(order) && incident.kind == INCIDENT_NONE; i++)
        if (enforcer->caps[order[i]] > 0)
            incident = check(enforcer, &members, order[i], actions.counts[order[i]]);
    return incident;
}

/* A shell would announce a child that stops, and the supervisor stops when the command does. */
static bool can_stop_quietly(const Enforcer *enforcer, const Members *members, const Member *member)
{
    const Member *parent = members_find(members, member->parent);
    return parent ? parent->chosen : member->pid != enforcer->command;
}

/* Halts the chosen that `before` lacks, and says whether there were any. */
static bool halt_new(const Enforcer *enforcer, const Members *members, const Members *before)
{
    bool found = false;
    EACH(member, members) {
        if (!member->chosen || members_find_same(before, member) != NULL)
            continue;
        meter_signal(enforcer->meter, member,
                     can_stop_quietly(enforcer, members, member) ? SIGSTOP : SIGKILL);
        found = true;
    }
    return found;
}

/* Also finds the child of a fork that was under way when its parent was told to stop. */
static bool kill_remaining(const Enforcer *enforcer, const Members *halted,
                           const Member *looping_shell)
{
    automembers members = meter_list(enforcer->meter);
    hog_follow(&members, halted, looping_shell);
    bool found = false;
    bool grows = false;
    EACH(member, &members) {
        if (member->chosen)
            meter_signal(enforcer->meter, member, SIGKILL);
        found |= member->chosen;
        grows |= member->chosen && members_find_same(halted, member) == NULL;
    }
    /* A shell can miss a SIGINT that arrives while it forks. */
    if (grows && looping_shell != NULL)
        meter_signal(enforcer->meter, looping_shell, SIGINT);
    return found;
}

/* Each kill would make room for another fork, so all are stopped before any is killed. */
void enforcer_end_hog(Enforcer *enforcer, const Incident *incident)
{
    History *history = &enforcer->history[incident->resource];
    const Member *command = members_find(&history->members, enforcer->command);
    autofree Member *looping_shell =
        incident->shell_loops && command != NULL ? xmalloc(sizeof *command) : NULL;
    if (looping_shell != NULL) {
        *looping_shell = *command;
        meter_signal(enforcer->meter, looping_shell, SIGINT);
    }
    bool grows = halt_new(enforcer, &history->members, &(Members){0});
    for (int pass = 0; grows && pass < MAX_PASSES; pass++) {
        Members members = meter_list(enforcer->meter);
        hog_follow(&members, &history->members, looping_shell);
        grows = halt_new(enforcer, &members, &history->members);
        members_free(&history->members);
        history->members = members;
    }

    /* Until the hog has let go of everything, another process would be blamed for it. */
    const int64_t deadline = clock_milliseconds() + EXIT_MILLISECONDS;
    const int64_t earliest = clock_milliseconds() + (looping_shell ? INTERRUPT_MILLISECONDS : 0);
    while ((kill_remaining(enforcer, &history->members, looping_shell) ||
            clock_milliseconds() < earliest) &&
           clock_milliseconds() < deadline)
        poll(NULL, 0, EXIT_INTERVAL_MILLISECONDS);
    history->ended = clock_milliseconds();
    history->kernel_actions = meter_kernel_actions(enforcer->meter).counts[incident->resource];
}

void enforcer_free(Enforcer *enforcer)
{
    for (size_t i = 0; i < COUNT(enforcer->history); i++)
        members_free(&enforcer->history[i].members);
}
