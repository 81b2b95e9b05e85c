/* Tells the user of what has been written that will run outside: at once, and at the end. */
#pragma once

#include "wrapper/policy/policy.h"
#include "wrapper/supervisor/reporter.h"
#include "wrapper/supervisor/task.h"
#include "wrapper/watch/watched.h"

typedef struct Changes Changes;

/* Takes `watched`. `guard` is the socket of sandbox_guard(). */
Changes *changes_new(Ending *ending, const Policy *policy, Watched *watched, int guard,
                     const Job *job, Reporter *reporter, void (*on_own_file_lost)(void *context),
                     void *context);
/* Looks for changes, and then releases the prompt that waits in the job's output. */
void changes_scan_for_prompt(Changes *changes);
/* Takes over the watches that a live change has brought. */
void changes_adopt(Changes *changes, Watched *added);
/* Queues a task among the scans, so that it may use *watched. */
void changes_borrow(Changes *changes, Watched **watched, Task task);
/* When the sandbox has ended: waits for those tasks, which may use other parts. */
void changes_wait(Changes *changes);
/* Call when the sandbox has ended. Looks a last time, and sums up. */
void changes_free(Changes *changes);
