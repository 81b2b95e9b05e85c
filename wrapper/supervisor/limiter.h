/* Applies the limits to the command, and tells the user when one is reached. */
#pragma once

#include "wrapper/limits/meter.h"
#include "wrapper/scope/scope.h"
#include "wrapper/supervisor/reporter.h"

typedef struct Limiter Limiter;

Limiter *limiter_new(struct event_base *loop, const Scope *scope, const Meter *meter, bool is_shell,
                     Reporter *reporter);
/* These go before TO_INIT_START, and after FROM_INIT_STARTED. `channel` leads to init. */
void limiter_prepare_command(const Limiter *limiter, int channel);
void limiter_begin(Limiter *limiter, pid_t command);
/* Names each folder in memory that has filled up since the last call. Never waits. */
void limiter_tell_full_folders(Limiter *limiter);
/* For the time after the sandbox has ended. Tells what is still untold. */
void limiter_free(Limiter *limiter);
