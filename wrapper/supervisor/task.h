/* Work that may wait for a disk, done in a thread so that the event loop goes on. */
#pragma once

#include <event2/event.h>

#include "base/libc.h"

typedef struct {
    void (*prepare)(void *context); /* on the loop, when its turn has come; may be NULL */
    void (*run)(void *context);     /* in a thread of its own */
    void (*finish)(void *context);  /* on the loop again; may be NULL */
    void *context;
} Task;

/* Does one task at a time, in order. While it is empty, it has no thread. */
typedef struct TaskQueue TaskQueue;

TaskQueue *task_queue_new(struct event_base *loop);
void task_queue_add(TaskQueue *queue, Task task);
/* How many tasks have not reached their `finish`. */
size_t task_queue_length(const TaskQueue *queue);
/* While it is paused, no further task begins. */
void task_queue_pause(TaskQueue *queue, bool paused);
/* Both wait for all its tasks, so they are for the time after the loop. */
void task_queue_wait(TaskQueue *queue);
void task_queue_free(TaskQueue *queue);
