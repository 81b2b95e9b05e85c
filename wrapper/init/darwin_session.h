/* macOS has no namespace that ends a sandbox's processes with it. Init's session is used. */
#pragma once

#include "base/list.h"

/* The names of the programs in the session of `leader`, except the leader's. */
List session_programs(pid_t leader);
/* Signals every process in the session of `leader` but the leader. False if there is none. */
bool session_signal(pid_t leader, int signal_number);
