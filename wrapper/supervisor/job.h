/*
 * Job control across the PTY: who has the keyboard, and stopping when the command stops.
 *
 * A command with the terminal on both input and output gets the keyboard at once. Any other may
 * share the terminal with a pager or with its siblings, so it starts in the PTY's background and
 * gets the keyboard when it reaches for it, which the kernel reports by stopping it.
 */
#pragma once

#include "pty/input.h"
#include "pty/output.h"
#include "wrapper/supervisor/ending.h"

#define TITLE_MARK "[sandbox] "

typedef struct Job Job;

/* `terminal` is NULL if there is none. `channel` leads to init. */
Job *job_new(Ending *ending, Terminal *terminal, int channel);
/* Before the command starts: joins the terminal to the PTY, and takes its `master`. */
void job_attach(Job *job, int master, bool is_shell, EscapeOptions options, InputEvents input,
                OutputEvents output);
/* Closes the master, which hangs up on the PTY. May be repeated. */
void job_detach(Job *job);
void job_free(Job *job);

/* All three are NULL unless it is attached. */
const Terminal *job_terminal(const Job *job);
Input *job_input(const Job *job);
Output *job_output(const Job *job);
/* The leader of the PTY's foreground group, or -1. */
pid_t job_foreground(const Job *job);
bool job_has_keyboard(const Job *job);
/* Whether a card may use the terminal: no pager or sibling does, and the job is not stopping. */
bool job_can_lend_terminal(const Job *job);

/* Whether init has reported the command's end. */
bool job_has_ended(const Job *job);

/* Sends the command a signal that scopeshelf has received. */
void job_signal(Job *job, int signal_number);
/* For init's reports. Each takes effect once the command's last output has been written. */
void job_stopped(Job *job, int signal_number);
void job_exited(Job *job, int status, int signal_number);
/* Rechecks foreground, modes and size, and lets the command run. */
void job_resume(Job *job);
/* Whom to send SIGINT at the very end, as kill(2) takes it; -1 for nobody. */
pid_t job_interrupt_target(const Job *job);
