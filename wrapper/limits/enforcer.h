/* Holds a sandbox to its caps. Both steps can take long, so they are for a thread. */
#pragma once

#include "wrapper/limits/meter.h"

typedef enum {
    INCIDENT_NONE,
    INCIDENT_HOG,    /* enforcer_end_hog() is due */
    INCIDENT_KERNEL, /* the kernel has enforced the cap, and nothing is left to do */
    INCIDENT_NO_HOG, /* over the cap, and ending a process would not help */
} IncidentKind;

typedef struct {
    IncidentKind kind;
    Resource resource;
    Member example; /* of the hog's processes */
    size_t count;
    bool shell_loops;
} Incident;

typedef struct {
    Members members; /* when the latest hog was chosen */
    int64_t ended;   /* when that was gone, in milliseconds */
    uint64_t kernel_actions;
    bool has_no_hog; /* as was already reported */
} History;

/* The caller sets the first four, and zeroes the rest. */
typedef struct {
    const Meter *meter;
    uint64_t caps[RESOURCE_COUNT]; /* 0 for none */
    pid_t command;
    bool command_is_shell;
    History history[RESOURCE_COUNT];
} Enforcer;

Incident enforcer_check(Enforcer *enforcer);
/* Returns once the hog is gone, or has had ample time to go. */
void enforcer_end_hog(Enforcer *enforcer, const Incident *incident);
void enforcer_free(Enforcer *enforcer);
