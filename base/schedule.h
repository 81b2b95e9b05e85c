/* A hint to the kernel's scheduler. */
#pragma once

typedef enum {
    TIME_SLICE_USUAL,
    TIME_SLICE_SHORT,
    TIME_SLICE_SHORT_INHERITED, /* also for the threads and children that it starts */
} TimeSlice;

/*
 * Sets the length of this thread's time slices, not its share of the processor. With short ones on
 * a busy machine, it runs soon after it wakes and others wait less for it, but bulk work is slower.
 * Only Linux from 6.12 takes the hint.
 */
void schedule_time_slice(TimeSlice time_slice);
