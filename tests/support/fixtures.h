/* What runs beside a test until it ends. */
#pragma once

#include "tests/support/world.h"

/* Enters the test network, and starts files/servers.py in it. The project gets its cert.pem. */
void start_hosts(void);

/* The managed policy, which holds for commands in MANAGED. */
void put_policy(const char *json);
#define MANAGED(command)                                                                           \
    ON_MACHINE("--unshare-user --uid 0 --cap-add ALL --bind $ROOT/etc /etc")                       \
    "setpriv --inh-caps=-all --ambient-caps=-all " command

/* A sandbox that runs each script that the next three give it. Its messages go to $ROOT/said. */
void start_sandbox(const char *options);
/* Asserts status 0, and gives the output. The script is one line. */
const char *within(const char *script);
void fails_within(const char *script, const char *part_of_output);
void eventually_within(const char *script);
void stop_sandbox(void);
