#include "wrapper/supervisor/ending.h"

enum {
    HANG_UP_GRACE = 2000
};

void ending_set(Ending *ending, int status)
{
    ending->status = status;
    event_base_loopbreak(ending->loop);
}

void ending_hang_up(Ending *ending, int signal_number)
{
    ending->grace = HANG_UP_GRACE;
    ending_set(ending, STATUS_SIGNAL + signal_number);
}
