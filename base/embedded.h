/* A file compiled into the binary by cmake/embed.cmake. A table of them ends with a NULL name. */
#pragma once

typedef struct {
    const char *name;
    const char *text;
} Embedded;

/* The text of a file that the table is known to have. */
const char *embedded_text(const Embedded *table, const char *name);
