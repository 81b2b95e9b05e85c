/*
 * On macOS, from the supervisor to a thread of init's, which answers each message with one of the
 * same kind. When the channel ends, init releases all extensions.
 */
#pragma once

#include "wrapper/ipc/message.h"

enum {
    EXTENSION_CONSUME, /* text: a token. Answer: a number for it, or -1 */
    EXTENSION_RELEASE, /* value: that number */
    EXTENSION_PROBE,   /* text: a real path. Answer: the PROBE bits that hold for it inside */
    EXTENSION_END,     /* releases all. Answer: how many could not be released */
};

enum {
    PROBE_READS = 1 << 0,
    PROBE_WRITES = 1 << 1,
    PROBE_RESOLVES = 1 << 2, /* realpath(3) gets through the folders above it */
};
