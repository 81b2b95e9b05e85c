/* The command that init is to run, as the supervisor describes it. */
#pragma once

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
    bool foreground;
} Command;

/* Reads messages up to START, and opens the PTY when asked. */
bool command_receive(int channel, Command *command);
/* Starts it in a process group of its own. On failure, tells the supervisor and gives -1. */
pid_t command_start(int channel, Command *command);
