#include "base/schedule.h"

#ifdef __linux__
#include <sys/syscall.h>

#include "base/libc.h"
#endif

void schedule_time_slice(TimeSlice time_slice)
{
#ifdef __linux__
    enum {
        NORMAL_POLICY = 0,
        RESET_ON_FORK = 1,
        SHORTEST_NANOSECONDS = 100000
    };
    static _Thread_local TimeSlice current;
    if (time_slice == current)
        return;
    current = time_slice;
    /* See sched_setattr(2). glibc declares it only from 2.41. */
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime, deadline, period;
    } attributes = {0};
    /* A raised priority is left alone, as RESET_ON_FORK would take it from the children. */
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0 ||
        attributes.policy != NORMAL_POLICY || attributes.nice < 0)
        return;
    attributes.flags |= time_slice == TIME_SLICE_SHORT ? RESET_ON_FORK : 0;
    attributes.runtime = time_slice == TIME_SLICE_USUAL ? 0 : SHORTEST_NANOSECONDS;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
#else
    (void)time_slice;
#endif
}
