#include "wrapper/gate/websocket.h"

enum {
    FINAL = 0x80,
    EXTENSIONS = 0x70,
    OPCODE = 0x0f,
    CONTROL = 0x08,
    MASKED = 0x80,
    TWO_BYTES = 126,
    EIGHT_BYTES = 127
};

static size_t size_of_length(uint8_t code)
{
    return code == EIGHT_BYTES ? 8 : code == TWO_BYTES ? 2 : 0;
}

bool frame_parse(const char *bytes, size_t length, Frame *frame)
{
    const uint8_t *head = (const uint8_t *)bytes;
    if (length < 2)
        return false;
    const uint8_t code = head[1] & (uint8_t)~MASKED;
    *frame = (Frame){.is_final = head[0] & FINAL,
                     .is_plain = !(head[0] & EXTENSIONS) && !(head[1] & MASKED),
                     .is_control = head[0] & CONTROL,
                     .opcode = head[0] & OPCODE,
                     .head_length = 2 + size_of_length(code),
                     .length = code < TWO_BYTES ? code : 0};
    for (size_t i = 2; i < MIN(frame->head_length, length); i++)
        frame->length = frame->length << 8 | head[i];
    return length >= frame->head_length;
}

void frame_write(Buffer *out, uint8_t opcode, const char *bytes, size_t length)
{
    const uint8_t code = length < TWO_BYTES     ? (uint8_t)length
                         : length <= UINT16_MAX ? TWO_BYTES
                                                : EIGHT_BYTES;
    buffer_append(out, (uint8_t[]){FINAL | opcode, code}, 2);
    for (size_t i = size_of_length(code); i-- > 0;)
        buffer_append(out, &(uint8_t){(uint8_t)((uint64_t)length >> 8 * i)}, 1);
    buffer_append(out, bytes, length);
}
