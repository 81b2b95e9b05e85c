/* What runs beside a test until it ends. */
#pragma once

#include "tests/support/world.h"

/* Enters the test network, and starts files/servers.py in it. The project gets its cert.pem. */
void start_hosts(void);

/* A sandbox that runs each script that the next two give it. Its messages go to $ROOT/said. */
void start_sandbox(const char *options);
void within(const char *script);
void eventually_within(const char *script);
