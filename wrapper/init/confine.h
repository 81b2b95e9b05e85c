/* The part of init that differs between systems. */
#pragma once

#include "base/libc.h"

/* Gives up what the back end could not take away from outside. Sets errno. */
bool confine_self(int channel);
/* Makes a socket in the sandbox's network whenever the gate asks on `netns_channel`. */
bool confine_serve_sockets(int netns_channel);

/* Signals every other process of this sandbox. False if there is none. */
bool confine_signal_all(int signal_number);
