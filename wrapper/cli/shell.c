#include "wrapper/cli/start.h"

int command_shell(const Invocation *invocation, Error *error)
{
    autostart start = {0};
    if (!start_resolve(&start, invocation, AIM_RUN, error))
        return STATUS_FAILURE;
    return start_run(&start, error);
}
