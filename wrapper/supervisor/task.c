#include "wrapper/supervisor/task.h"

#include <err.h>
#include <pthread.h>

#include "base/file.h"
#include "base/process.h"

struct TaskQueue {
    Task *items; /* those that have not begun */
    size_t count;
    Task current; /* its `run` is NULL if there is none */
    bool paused;
    bool has_thread;
    pthread_t thread;
    int done[2]; /* a pipe, with a byte for the end of each task */
    struct event *event;
};

static void *run(void *context)
{
    const TaskQueue *queue = context;
    queue->current.run(queue->current.context);
    if (!file_write_all(queue->done[1], "", 1))
        err(STATUS_FAILURE, NULL);
    return NULL;
}

static void begin_next(TaskQueue *queue)
{
    if (queue->current.run != NULL || queue->count == 0 || queue->paused)
        return;
    queue->current = queue->items[0];
    memmove(queue->items, queue->items + 1, --queue->count * sizeof *queue->items);
    if (queue->current.prepare != NULL)
        queue->current.prepare(queue->current.context);
    /* A sandbox can use up the user's processes, and `revoke` must work even then. */
    if (!(queue->has_thread = thread_start(&queue->thread, run, queue)))
        run(queue);
}

static void on_done(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    TaskQueue *queue = context;
    while (read(fd, &(char){0}, 1) < 0 && errno == EINTR)
        continue;
    if (queue->has_thread)
        pthread_join(queue->thread, NULL);
    const Task task = queue->current;
    queue->current.run = NULL;
    if (task.finish != NULL)
        task.finish(task.context);
    begin_next(queue);
}

TaskQueue *task_queue_new(struct event_base *loop)
{
    TaskQueue *queue = xcalloc(1, sizeof *queue);
    if (!pipe_open(queue->done))
        err(STATUS_FAILURE, NULL);
    queue->event = event_new(loop, queue->done[0], EV_READ | EV_PERSIST, on_done, queue);
    event_add(queue->event, NULL);
    return queue;
}

void task_queue_add(TaskQueue *queue, Task task)
{
    PUSH(queue, task);
    begin_next(queue);
}

size_t task_queue_length(const TaskQueue *queue)
{
    return queue->count + (queue->current.run != NULL);
}

void task_queue_pause(TaskQueue *queue, bool paused)
{
    queue->paused = paused;
    begin_next(queue);
}

void task_queue_wait(TaskQueue *queue)
{
    while (queue->current.run != NULL)
        on_done(queue->done[0], EV_READ, queue);
}

void task_queue_free(TaskQueue *queue)
{
    task_queue_wait(queue);
    event_free(queue->event);
    close(queue->done[0]);
    close(queue->done[1]);
    free(queue->items);
    free(queue);
}
