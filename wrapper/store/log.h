/* What happened in a launcher's or workspace's sandboxes: JSON Lines, in two generations. */
#pragma once

#include "wrapper/config/json.h"
#include "wrapper/machine/machine.h"

enum {
    LOG_MAX_BYTES = 1 << 20,
    LOG_LATEST_REFUSALS = 10 /* that `why` explains */
};

typedef struct {
    const char *name; /* of the sandbox */
    const char *event;
    const char *subject;
    const char *detail; /* this and the next may be NULL */
    const char *hint;   /* for a refusal: the arguments that would allow it */
} LogEntry;

/* The entry's line, with the present time. The caller frees it. */
char *log_format(const LogEntry *entry);
/* A log that cannot be written stops nothing. */
void log_append(const char *path, const char *line);

/* Where a reader is in one file. */
typedef struct {
    uint64_t inode;
    size_t offset;
} LogMark;

typedef struct {
    LogMark *items;
    size_t count;
} LogMarks;

/* The whole lines that a launcher's log, or with NULL all, have gained since `marks`, oldest first.
 */
List log_read(const Machine *machine, const char *launcher, LogMarks *marks);
