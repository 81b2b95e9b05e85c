/* The frames that a WebSocket server sends (RFC 6455, section 5.2). No I/O. */
#pragma once

#include "base/buffer.h"

enum {
    WEBSOCKET_MAX_MESSAGE_BYTES = 64 << 20
};

typedef struct {
    bool is_final;
    bool is_plain; /* neither masked nor changed by an extension */
    bool is_control;
    uint8_t opcode; /* 0 for a further fragment */
    size_t head_length;
    uint64_t length;
} Frame;

/* False if the frame's head is not all there. */
bool frame_parse(const char *bytes, size_t length, Frame *frame);
/* Adds a whole message as one frame. */
void frame_write(Buffer *out, uint8_t opcode, const char *bytes, size_t length);
