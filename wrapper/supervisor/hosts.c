/* What the supervisor does when the gate refuses a host. */
#include <unistd.h>

#include "banner/catalogue.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_HOSTS_TOLD = 50
};

static void on_refusal(void *context, const Target *target, HostOutcome outcome, int line)
{
    (void)outcome;
    Supervisor *supervisor = context;
    const Target rule = target_as_rule(target);
    autofree char *host = target_format(&rule);
    List *told = &supervisor->refused_hosts;
    if (told->count <= MOST_HOSTS_TOLD && list_add_new(told, host)) {
        if (told->count <= MOST_HOSTS_TOLD)
            tell(supervisor, _("network blocked: %s"), host);
        else
            tell(supervisor, _("network blocked: more than %d hosts; the rest go unnamed"),
                 MOST_HOSTS_TOLD);
    }
    close(line);
}

static void on_death(void *context)
{
    tell(context, "%s",
         _("the network gate has ended, so the network is closed until you start again"));
}

GateEvents hosts_events(Supervisor *supervisor)
{
    return (GateEvents){on_refusal, on_death, supervisor};
}
