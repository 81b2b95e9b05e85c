/*
 * Job control across the PTY: who has the keyboard, and stopping when the command stops.
 *
 * A command with the terminal on both input and output gets the keyboard at once. Any other may
 * share the terminal with a pager or with its siblings, so it starts in the PTY's background and
 * gets the keyboard when it reaches for it, which the kernel reports by stopping it.
 */
#pragma once

#include "pty/relay.h"

typedef struct {
    int channel;
    Terminal *terminal; /* both NULL without a terminal */
    Relay *relay;
    struct event *line_typed;
    struct event *foreground_check;
    bool wants_keyboard;
    bool has_keyboard;
    bool stop_requested;
} Job;

/* Call with `channel`, `terminal` and `relay` set, before the command starts. */
void job_begin(Job *job, struct event_base *loop, int master, bool is_shell);
void job_end(Job *job);

/* Init reports that the command has stopped. Returns when it runs again; false if it never can. */
bool job_stopped(Job *job, int signal_number);
/* Rechecks foreground, modes and size, and lets the command run. */
void job_resume(Job *job);
