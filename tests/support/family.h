/* A process and its descendants, as Linux's /proc shows them. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

typedef struct {
    pid_t pid;
    pid_t parent;
    char name[32];
} Member;

typedef struct {
    Member *items; /* a parent comes before its children */
    size_t count;
} Family;

Family family_of(pid_t head);
void family_free(Family *family);

/* In KiB: its share of all that it maps, and what it has resident apart from files. */
long process_proportional_memory(pid_t process);
long process_anonymous_memory(pid_t process);

/* How often its threads have left the processor. */
long process_switches(pid_t process);
