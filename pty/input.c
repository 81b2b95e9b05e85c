#include "pty/input.h"

#include "base/buffer.h"
#include "base/schedule.h"

enum {
    READ_BYTES = 65536
};

static const struct timeval escape_timeout = {0, 50000};

struct Input {
    Terminal *terminal;
    InputEvents events;
    struct event *readable;
    struct event *writable;
    struct event *escape_alone; /* fires if nothing follows an ESC */
    Buffer queue;
    bool has_keyboard;
    bool intercepted;
    char last_key;
    Keys keys;
    void (*on_key)(void *context, Keystroke key);
    void *key_context;
};

static void send_queue(Input *input)
{
    Buffer *queue = &input->queue;
    const ssize_t wrote =
        queue->length > 0 ? write(event_get_fd(input->writable), queue->data, queue->length) : 0;
    const bool gone = wrote < 0 && errno != EAGAIN && errno != EINTR;
    buffer_consume(queue, gone ? queue->length : wrote < 0 ? 0 : (size_t)wrote);
    if (queue->length > 0)
        event_add(input->writable, NULL);
    /* A card gets its keys even while the program reads none and the queue is stuck. */
    if (input->on_key != NULL ||
        (input->has_keyboard && !input->intercepted && !gone && queue->length == 0))
        event_add(input->readable, NULL);
    else
        event_del(input->readable);
}

static void divert(Input *input, const char *bytes, size_t length)
{
    evtimer_del(input->escape_alone);
    for (size_t i = 0; i < length && input->on_key != NULL; i++) {
        const Keystroke key = keys_take(&input->keys, bytes[i]);
        /* The program may be waiting for the terminal's reply to a query. */
        if (key == KEYSTROKE_REPLY && input->queue.length < READ_BYTES)
            buffer_append(&input->queue, input->keys.bytes, input->keys.length);
        input->on_key(input->key_context, key);
    }
    if (input->on_key != NULL && keys_are_pending(&input->keys))
        evtimer_add(input->escape_alone, &escape_timeout);
}

static void on_ready(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    Input *input = context;
    char bytes[READ_BYTES];
    const ssize_t got =
        what == EV_READ ? terminal_read_some(input->terminal, bytes, sizeof bytes) : 0;
    if (what == EV_READ && got <= 0 && terminal_is_gone(input->terminal)) {
        input->events.on_loss(input->events.context);
        return;
    }
    if (got > 0 && input->on_key != NULL) {
        divert(input, bytes, (size_t)got);
    } else if (got > 0 && input->events.intercept(input->events.context, bytes, (size_t)got)) {
        input->intercepted = true;
    } else if (got > 0) {
        buffer_append(&input->queue, bytes, (size_t)got);
        input->last_key = bytes[got - 1];
    }
    send_queue(input);
    schedule_time_slice(TIME_SLICE_SHORT);
}

static void on_escape_alone(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Input *input = context;
    input->on_key(input->key_context, keys_settle(&input->keys));
}

Input *input_new(struct event_base *loop, Terminal *terminal, int master, InputEvents events)
{
    Input *input = xmalloc(sizeof *input);
    *input = (Input){terminal, events, event_new(loop, terminal->fd, EV_READ, on_ready, input),
                     event_new(loop, master, EV_WRITE, on_ready, input),
                     .escape_alone = evtimer_new(loop, on_escape_alone, input)};
    return input;
}

void input_free(Input *input)
{
    terminal_restore(input->terminal);
    event_free(input->readable);
    event_free(input->writable);
    event_free(input->escape_alone);
    buffer_free(&input->queue);
    free(input);
}

void input_take_keyboard(Input *input, bool shared)
{
    char bytes[READ_BYTES];
    if (!input->has_keyboard)
        buffer_append(&input->queue, bytes,
                      terminal_read_typeahead(input->terminal, bytes, sizeof bytes));
    terminal_make_raw(input->terminal, shared);
    input->has_keyboard = true;
    send_queue(input);
}

void input_release_keyboard(Input *input)
{
    input->has_keyboard = false;
    event_del(input->readable);
    terminal_restore(input->terminal);
}

bool input_was_interrupted(const Input *input)
{
    return input->has_keyboard && input->last_key == (char)input->terminal->saved.c_cc[VINTR];
}

void input_type(Input *input, const char *text)
{
    input->intercepted = false;
    buffer_add(&input->queue, text);
    send_queue(input);
}

void input_divert(Input *input, void (*on_key)(void *context, Keystroke key), void *context)
{
    input->on_key = on_key;
    input->key_context = context;
    input->keys = (Keys){0};
    evtimer_del(input->escape_alone);
    send_queue(input);
}
