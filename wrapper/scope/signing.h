/* Which requests to an ssh-agent sign for git, and cannot log in. No I/O. */
#pragma once

#include "base/libc.h"

enum {
    AGENT_LENGTH_BYTES = 4, /* in front of each message */
    AGENT_MAX_MESSAGE_BYTES = 256 << 10
};

typedef enum {
    AGENT_PASS,
    AGENT_DECLINE, /* an extension, which clients try and can do without */
    AGENT_REFUSE,
} AgentVerdict;

/* Reads AGENT_LENGTH_BYTES. */
uint32_t agent_length(const uint8_t *bytes);
/* `message` comes without its length. */
AgentVerdict agent_decide(const uint8_t *message, size_t length);
