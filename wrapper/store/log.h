/* What happened in a launcher's or workspace's sandboxes: JSON Lines, in two generations. */
#pragma once

#include "wrapper/config/json.h"
#include "wrapper/machine/machine.h"

enum {
    LOG_MAX_BYTES = 1 << 20
};

typedef struct {
    const char *name; /* of the sandbox */
    const char *event;
    const char *subject;
    const char *detail; /* may be NULL */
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

/* The whole lines that all logs have gained since `marks`, oldest first. */
List log_read(const Machine *machine, LogMarks *marks);
