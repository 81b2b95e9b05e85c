#include "wrapper/limits/process_limit.h"

enum {
    HEADROOM = 64
};

uint64_t process_limit(uint64_t cap, uint64_t inherited, uint64_t outside)
{
    /* A fork loop must get past the cap to be noticed, and this holds it until it is. */
    const uint64_t above_cap = 2 * cap + HEADROOM;
    /* Where the user's other programs count too, a tight limit would fail as they grow. */
    const uint64_t wanted =
        cap > 0 && outside == 0 ? above_cap : MAX(above_cap, (uint64_t)DEFAULT_PROCESS_LIMIT);
    if (outside >= inherited)
        return inherited;
    /* A quarter of what the user has left is kept for programs outside. */
    const uint64_t left = inherited - outside;
    return outside + MIN(wanted, left - left / 4);
}
