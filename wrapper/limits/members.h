/* The processes of one sandbox at one moment, without its init. No I/O here. */
#pragma once

#include "base/alloc.h"

typedef enum {
    RESOURCE_MEMORY,    /* in bytes */
    RESOURCE_PROCESSES, /* each thread counts as one, as it does for a cgroup */
    RESOURCE_COUNT
} Resource;

typedef struct {
    pid_t pid;
    pid_t parent;
    pid_t group;
    char name[32];
    uint64_t use[RESOURCE_COUNT];
    uint64_t started; /* in any unit */
    uint64_t reaped;  /* grows whenever it has waited for a child */
    bool is_fork;     /* it still runs the program that forked it */
    bool chosen;      /* it is to be ended */
} Member;

/* Sorted by pid. */
typedef struct {
    Member *items;
    size_t count;
} Members;

#define automembers AUTO(members_free) Members

void members_sort(Members *members);
/* Both give NULL if there is none. The second is not misled by a pid that has been reused. */
Member *members_find(const Members *members, pid_t pid);
Member *members_find_same(const Members *members, const Member *wanted);
uint64_t members_total(const Members *members, Resource resource);
void members_free(Members *members);
