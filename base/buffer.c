#include "base/buffer.h"

void buffer_append(Buffer *buffer, const void *bytes, size_t length)
{
    const size_t needed = buffer->length + length + 1;
    if (buffer->data == NULL || needed > buffer->capacity) {
        buffer->capacity = 2 * needed;
        buffer->data = xrealloc(buffer->data, buffer->capacity);
    }
    memcpy(buffer->data + buffer->length, bytes, length);
    buffer->length += length;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(Buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *text = xvasprintf(format, arguments);
    va_end(arguments);
    buffer_add(buffer, text);
}

void buffer_consume(Buffer *buffer, size_t length)
{
    if (length > 0)
        memmove(buffer->data, buffer->data + length, (buffer->length -= length) + 1);
}

char *buffer_finish(Buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xstrdup("");
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
