/* Allocation that cannot fail, scoped clean-up, and growable arrays. */
#pragma once

#include "base/libc.h"

/* The exit statuses of scopeshelf's own failures, as in env(1), and the base for signals. */
enum {
    STATUS_FAILURE = 125,
    STATUS_CANNOT_RUN = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNAL = 128
};

#define PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))
#define NODISCARD __attribute__((warn_unused_result))
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Calls `release` with the variable's address when it goes out of scope. */
#define AUTO(release) __attribute__((cleanup(release)))
#define autofree AUTO(free_pointer)
#define autoclose AUTO(close_descriptor)

/* A vector is any struct { T *items; size_t count; }. It starts zeroed. */
#define PUSH(vector, ...)                                                                          \
    ((vector)->items = grow((vector)->items, (vector)->count, sizeof *(vector)->items),            \
     (vector)->items[(vector)->count] = (__VA_ARGS__), (void)(vector)->count++)
#define EACH(item, vector)                                                                         \
    for (__typeof__(*(vector)->items) *(item) = (vector)->items;                                   \
         (item) != NULL && (item) < (vector)->items + (vector)->count; (item)++)

/* A new struct on the heap, from its initializers. */
#define NEW(type, ...) ((type *)memcpy(xmalloc(sizeof(type)), &(type){__VA_ARGS__}, sizeof(type)))

/* These end the process with STATUS_FAILURE when memory runs out. The caller frees the result. */
void *xmalloc(size_t size);
void *xcalloc(size_t count, size_t size);
void *xrealloc(void *pointer, size_t size);
char *xstrdup(const char *text); /* NULL gives NULL */
char *xstrndup(const char *text, size_t length);
char *xasprintf(const char *format, ...) PRINTF(1, 2);
char *xvasprintf(const char *format, va_list arguments) PRINTF(1, 0);

/* Makes room for item number `count`, and for a zeroed terminator behind it. */
void *grow(void *items, size_t count, size_t size);

/* Moves a string out of an autofree variable. */
char *steal(char **text);

void free_pointer(void *address);
/* Closes *fd unless it is negative, and sets it to -1. Keeps errno. */
void close_descriptor(int *fd);
