/* Takes the checkpoints of a running sandbox. All functions accept NULL, for one without undo. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/supervisor/progress.h"
#include "wrapper/supervisor/reporter.h"

typedef struct Checkpointer Checkpointer;

/* Takes the first one, and so waits. If it fails, that is told, and the result is NULL. */
Checkpointer *checkpointer_start(struct event_base *loop, const Policy *policy, Reporter *reporter,
                                 Progress progress);
/* Takes one in the background. `cause` is static, and `program` may be NULL. */
void checkpointer_request(Checkpointer *checkpointer, const char *cause, const char *program);
/* When the sandbox has ended: takes the last one, tells what has changed, and frees it. */
void checkpointer_end(Checkpointer *checkpointer, Progress progress);
