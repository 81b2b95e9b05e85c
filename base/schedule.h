/* A hint to the kernel's scheduler. */
#pragma once

#include <stdbool.h>

/*
 * Asks for short turns on the processor, but for no greater share. On a busy machine, this thread
 * then runs soon after it wakes, and others wait less for it. Only Linux from 6.12 takes the hint.
 */
void schedule_short_turns(bool inherited);
