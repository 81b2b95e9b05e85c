/* The formats are in OpenSSH's PROTOCOL.agent and PROTOCOL.sshsig. */
#include "wrapper/scope/signing.h"

#define MAGIC "SSHSIG"
#define NAMESPACE "git"

enum {
    REQUEST_IDENTITIES = 11,
    SIGN_REQUEST = 13,
    EXTENSION = 27,
    FLAGS_BYTES = 4
};

typedef struct {
    const uint8_t *bytes;
    size_t length;
} Span;

uint32_t agent_length(const uint8_t *bytes)
{
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static bool take(Span *from, size_t length, Span *taken)
{
    if (length > from->length)
        return false;
    *taken = (Span){from->bytes, length};
    *from = (Span){from->bytes + length, from->length - length};
    return true;
}

static bool take_string(Span *from, Span *string)
{
    Span length;
    return take(from, AGENT_LENGTH_BYTES, &length) &&
           take(from, agent_length(length.bytes), string);
}

static bool equals(Span span, const char *text)
{
    return span.length == strlen(text) && memcmp(span.bytes, text, span.length) == 0;
}

/* A login's data starts with the length of a session's ID, and the magic would make that 1.4 GB. */
static bool is_for_git(Span data)
{
    Span part;
    if (!take(&data, strlen(MAGIC), &part) || !equals(part, MAGIC) || !take_string(&data, &part) ||
        !equals(part, NAMESPACE))
        return false;
    Span reserved;
    Span algorithm;
    Span hash;
    return take_string(&data, &reserved) && take_string(&data, &algorithm) &&
           take_string(&data, &hash) && data.length == 0;
}

AgentVerdict agent_decide(const uint8_t *message, size_t length)
{
    if (length == 0)
        return AGENT_REFUSE;
    Span rest = {message + 1, length - 1};
    Span key;
    Span data;
    if ((*message == REQUEST_IDENTITIES && rest.length == 0) ||
        (*message == SIGN_REQUEST && take_string(&rest, &key) && take_string(&rest, &data) &&
         rest.length == FLAGS_BYTES && is_for_git(data)))
        return AGENT_PASS;
    return *message == EXTENSION ? AGENT_DECLINE : AGENT_REFUSE;
}
