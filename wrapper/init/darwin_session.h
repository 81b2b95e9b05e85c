/* macOS has no namespace that ends a sandbox's processes with it. Init's session stands in. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Signals every process in the session of `leader` but the leader. False if there is none. */
bool session_signal(pid_t leader, int signal_number);
