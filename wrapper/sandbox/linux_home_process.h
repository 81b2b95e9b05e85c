/*
 * The supervisor's side of the process that serves the hidden home. It is no thread, because the
 * sandbox's programs wait for it also while the supervisor is stopped, as after Ctrl-Z.
 */
#pragma once

#include "wrapper/sandbox/linux_home_monitor.h"

/* Starts zeroed, and stays so without FUSE. */
typedef struct {
    pid_t pid;
    int updates;
} HomeProcess;

/* Forks, so no other thread may be running. Closes `home.device`; on failure the guard fails. */
void home_process_start(HomeProcess *process, HomeMonitor home);
/* Continues it if it was stopped: a change of the mounts and the sandbox's end both need it. */
void home_process_wake(const HomeProcess *process);
void home_process_update(const HomeProcess *process, const Scope *scope);
void home_process_end(HomeProcess *process);
