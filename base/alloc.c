#include "base/alloc.h"

#include <err.h>

static void *or_exit(void *pointer)
{
    if (pointer == NULL)
        err(STATUS_FAILURE, NULL);
    return pointer;
}

void *xmalloc(size_t size)
{
    return or_exit(malloc(size));
}

void *xcalloc(size_t count, size_t size)
{
    return or_exit(calloc(count, size));
}

void *xrealloc(void *pointer, size_t size)
{
    return or_exit(realloc(pointer, size));
}

char *xstrdup(const char *text)
{
    return text ? or_exit(strdup(text)) : NULL;
}

char *xstrndup(const char *text, size_t length)
{
    return or_exit(strndup(text, length));
}

char *xvasprintf(const char *format, va_list arguments)
{
    char *text = NULL;
    return or_exit(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *xasprintf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = xvasprintf(format, arguments);
    va_end(arguments);
    return text;
}

void *grow(void *items, size_t count, size_t size)
{
    /* The capacity is implied: it doubles whenever the count reaches a power of two. */
    if ((count & (count - 1)) == 0)
        items = xrealloc(items, (2 * count + 2) * size);
    memset((char *)items + (count + 1) * size, 0, size);
    return items;
}

char *steal(char **text)
{
    char *stolen = *text;
    *text = NULL;
    return stolen;
}

void free_pointer(void *address)
{
    free(*(void **)address);
}

void close_descriptor(int *fd)
{
    const int saved = errno;
    if (*fd >= 0)
        close(*fd);
    *fd = -1;
    errno = saved;
}
