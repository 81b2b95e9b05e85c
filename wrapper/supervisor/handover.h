/* Tells init what to run, and with which descriptors. */
#pragma once

#include "wrapper/ipc/message.h"
#include "wrapper/sandbox/pump.h"
#include "wrapper/supervisor/job.h"

/* Borrows all that it holds. */
typedef struct {
    const List *arguments;
    const List *environment;
    const char *folder;
    bool is_shell;
} Handover;

/* Has init open a PTY, and gives its master or -1. */
int handover_open_terminal(int channel, Error *error);
/* Everything but the START message. `terminal` may be NULL. */
bool handover_command(int channel, Pumps *pumps, const Handover *command, const Terminal *terminal,
                      Error *error);
/* Ends the job, by init's last `message`. That is NULL if init has gone without one. */
void handover_conclude(const Handover *command, const Message *message, Job *job, Ending *ending);
