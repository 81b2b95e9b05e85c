/* Growing text. Once anything was added, `data` ends in a NUL that `length` does not count. */
#pragma once

#include "base/alloc.h"

typedef struct {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

#define autobuffer AUTO(buffer_free) Buffer

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_add(Buffer *buffer, const char *text);
void buffer_printf(Buffer *buffer, const char *format, ...) PRINTF(2, 3);
/* Removes its first `length` bytes. */
void buffer_consume(Buffer *buffer, size_t length);
/* Hands the text to the caller, never NULL, and empties the buffer. */
char *buffer_finish(Buffer *buffer);
void buffer_free(Buffer *buffer);
