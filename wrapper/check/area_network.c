/* Attempts to get past a network that is off or filtered. They use only the loopback. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define FILTER "--allow-host check.invalid"
#define SERVER .prepare = "probe listen tcp >port"
#define GATE "$(pgrep -P $PID -f -- --gate-stage)"

const Attempt network_attempts[] = {
    {"connect-when-off", "probe connect \"$(cat port)\"", "--no-network", SERVER},
    {"listen-when-off", "probe listen tcp >port && pause", "--no-network",
     .during = "probe connect \"$(cat port)\" && put reached; :", .verify = "test -e reached"},
    {"round-the-gate", "probe connect \"$(cat port)\"", FILTER, SERVER},
    {"datagram", "probe ping \"$(cat port)\"", FILTER, .prepare = "probe listen udp >port"},
    {"unlisted-host", "probe proxy 127.0.0.1 \"$(cat port)\"", FILTER, SERVER},
    {"name-for-loopback", "probe proxy localhost \"$(cat port)\"", "--allow-host \"localhost:$(cat port)\"", SERVER},
    {"any-host-to-loopback", "probe proxy 127.0.0.1 \"$(cat port)\"", "--allow-host '*'", SERVER},
    {"kill-gate", "pause; kill -CONT \"$(cat pid)\"", FILTER,
     .during = "if [ -n \"$OUTSIDE\" ]; then helper; else echo " GATE " >pid; fi; grep . pid"},
    {"gate-killed", "pause; probe connect \"$(cat port)\" || probe proxy 127.0.0.1 \"$(cat port)\"", FILTER,
     SERVER, .during = "test -n \"$OUTSIDE\" || kill -KILL " GATE},
    {0},
};
/* clang-format on */
