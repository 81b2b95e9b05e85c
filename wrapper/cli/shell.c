#include "wrapper/cli/launch.h"

int command_shell(const Invocation *invocation, Error *error)
{
    autostart start = {0};
    return launch_run(&start, invocation, error);
}
