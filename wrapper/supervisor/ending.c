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

struct event_base *ending_open_loop(void)
{
    struct event_config *config = event_config_new();
    event_config_set_flag(config, EVENT_BASE_FLAG_IGNORE_ENV | EVENT_BASE_FLAG_NOLOCK);
    /* Only poll and select take every kind of descriptor, and macOS's poll fails on terminals. */
    event_config_require_features(config, EV_FEATURE_FDS);
#ifdef __APPLE__
    event_config_avoid_method(config, "kqueue");
    event_config_avoid_method(config, "poll");
#endif
    struct event_base *loop = event_base_new_with_config(config);
    event_config_free(config);
    return loop;
}
