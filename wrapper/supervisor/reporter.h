/* Messages to the user, the log, and answers to clients. None of them waits for its reader. */
#pragma once

#include "wrapper/ipc/control.h"
#include "wrapper/store/log.h"
#include "wrapper/supervisor/job.h"

typedef struct Reporter Reporter;

/* `name` is the sandbox's, and `log` the file to append to. */
Reporter *reporter_new(struct event_base *loop, const Job *job, const char *name, const char *log);
/* One "scopeshelf:" line, as soon as it can be written without harm to what is on the screen. */
void reporter_tell(Reporter *reporter, const char *format, ...) PRINTF(2, 3);
/* `detail` may be NULL. */
void reporter_log(Reporter *reporter, const char *event, const char *subject, const char *detail);
void reporter_log_refusal(Reporter *reporter, LogEntry entry);
/* Adds to the latest refusals, which the sandbox can ask for. */
void reporter_show_refusal(Reporter *reporter, LogEntry entry);
/* Those, as lines of the log. The caller frees it. */
char *reporter_latest_refusals(const Reporter *reporter);
/*
 * Answers and closes `client`. That waits briefly for what has been told and logged, so that the
 * client finds it written. `text` may be NULL.
 */
void reporter_answer(Reporter *reporter, int client, Answer answer, const char *text);
/* Both wait until all is written. */
void reporter_wait(Reporter *reporter);
void reporter_free(Reporter *reporter);
