/* The command that init is to run, as the supervisor describes it. */
#pragma once

#include <sys/resource.h>

#include "base/list.h"

typedef struct {
    int source;
    int target;
} Descriptor;

typedef struct {
    List arguments;
    List environment;
    char *folder;
    struct {
        Descriptor *items;
        size_t count;
    } descriptors;
    int terminal; /* the PTY's slave, or -1 */
    int cgroup;   /* its cgroup.procs, or -1 */
    struct rlimit processes;
    bool foreground;
    bool is_joined; /* what arrives replaces what the first command had */
    sigset_t mask;  /* of blocked signals */
} Command;

/* Reads messages up to START, and opens the PTY when asked. */
bool command_receive(int channel, Command *command);
/* Starts it in a process group of its own. Tells the supervisor, and gives -1 on failure. */
pid_t command_start(int channel, Command *command);
