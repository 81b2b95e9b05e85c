#include "wrapper/config/system.h"

static System selected;

void system_select(System system)
{
    selected = system;
}

System system_selected(void)
{
    return selected;
}
