#include "pty/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "pty/modes.h"

enum {
    BUFFER_SIZE = 65536,
    MOST_DRAINED = 1 << 20
};

typedef struct {
    struct event *readable;
    struct event *writable;
    size_t start;
    size_t end;
    char bytes[BUFFER_SIZE];
} Flow;

struct Relay {
    Terminal *terminal;
    int master;
    bool has_keyboard;
    bool shared;
    bool output_ended;
    char last_key;
    Modes modes;
    void (*on_loss)(void *context);
    void *context;
    Flow input;
    Flow output;
};

static bool is_transient(int error)
{
    return error == EAGAIN || error == EINTR;
}

/* Writes what it can, then waits for whichever side is next. False if the reader is gone. */
static bool flush(Flow *flow, bool keep_reading)
{
    if (flow->start < flow->end) {
        const ssize_t wrote =
            write(event_get_fd(flow->writable), flow->bytes + flow->start, flow->end - flow->start);
        if (wrote < 0 && !is_transient(errno)) {
            flow->start = flow->end = 0;
            return false;
        }
        flow->start += wrote > 0 ? (size_t)wrote : 0;
    }
    if (flow->start < flow->end) {
        event_add(flow->writable, NULL);
    } else {
        flow->start = flow->end = 0;
        if (keep_reading)
            event_add(flow->readable, NULL);
    }
    return true;
}

static void on_input(evutil_socket_t fd, short what, void *context)
{
    Relay *relay = context;
    if (what == EV_READ) {
        const ssize_t got = read(fd, relay->input.bytes, BUFFER_SIZE);
        if (got <= 0 && terminal_is_gone(relay->terminal)) {
            relay->on_loss(relay->context);
            return;
        }
        relay->input.end = got > 0 ? (size_t)got : 0;
        if (got > 0)
            relay->last_key = relay->input.bytes[got - 1];
    }
    flush(&relay->input, relay->has_keyboard);
}

/* The PTY has turned "\n" into "\r\n", and a terminal that is not raw would do so again. */
static size_t drop_returns(char *bytes, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != '\r' || i + 1 == length || bytes[i + 1] != '\n')
            bytes[kept++] = bytes[i];
    return kept;
}

static void read_output(Relay *relay)
{
    Flow *flow = &relay->output;
    /* One read at a time: gathering more first makes the terminal and the command take turns. */
    const ssize_t got = read(relay->master, flow->bytes, BUFFER_SIZE);
    flow->end = got > 0 ? (size_t)got : 0;
    /* After the last slave is closed, Linux gives EIO and macOS gives 0. */
    relay->output_ended = got == 0 || (got < 0 && !is_transient(errno));

    modes_scan(&relay->modes, flow->bytes, flow->end);
    if ((!relay->has_keyboard || relay->shared) && terminal_adds_returns(relay->terminal))
        flow->end = drop_returns(flow->bytes, flow->end);
}

static void on_output(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    Relay *relay = context;
    if (what == EV_READ)
        read_output(relay);
    if (!flush(&relay->output, !relay->output_ended))
        relay->on_loss(relay->context);
}

Relay *relay_new(struct event_base *loop, Terminal *terminal, int master,
                 void (*on_loss)(void *context), void *context)
{
    Relay *relay = xcalloc(1, sizeof *relay);
    relay->terminal = terminal;
    relay->master = master;
    relay->on_loss = on_loss;
    relay->context = context;
    relay->input.readable = event_new(loop, terminal->fd, EV_READ, on_input, relay);
    relay->input.writable = event_new(loop, master, EV_WRITE, on_input, relay);
    relay->output.readable = event_new(loop, master, EV_READ, on_output, relay);
    relay->output.writable = event_new(loop, terminal->fd, EV_WRITE, on_output, relay);
    evutil_make_socket_nonblocking(master);
    event_add(relay->output.readable, NULL);
    return relay;
}

void relay_free(Relay *relay)
{
    if (relay == NULL)
        return;
    autobuffer undo = {0};
    modes_undo(&relay->modes, &undo);
    terminal_write(relay->terminal, undo.data, undo.length);
    terminal_restore(relay->terminal);
    event_free(relay->input.readable);
    event_free(relay->input.writable);
    event_free(relay->output.readable);
    event_free(relay->output.writable);
    close(relay->master);
    free(relay);
}

void relay_take_keyboard(Relay *relay, bool shared)
{
    Flow *flow = &relay->input;
    if (!relay->has_keyboard)
        flow->end += terminal_read_typeahead(relay->terminal, flow->bytes + flow->end,
                                             BUFFER_SIZE - flow->end);
    terminal_make_raw(relay->terminal, shared);
    relay->has_keyboard = true;
    relay->shared = shared;
    event_del(flow->readable);
    flush(flow, true);
}

void relay_release_keyboard(Relay *relay)
{
    relay->has_keyboard = false;
    event_del(relay->input.readable);
    terminal_restore(relay->terminal);
}

bool relay_was_interrupted(const Relay *relay)
{
    return relay->has_keyboard && relay->last_key == (char)relay->terminal->saved.c_cc[VINTR];
}

bool relay_is_line_by_line(const Relay *relay)
{
    struct termios modes;
    return tcgetattr(relay->master, &modes) == 0 && (modes.c_lflag & ICANON);
}

void relay_resize(const Relay *relay)
{
    terminal_copy_size(relay->terminal, relay->master);
}

void relay_drain(Relay *relay)
{
    Flow *flow = &relay->output;
    for (size_t drained = 0;; drained += flow->end) {
        terminal_write(relay->terminal, flow->bytes + flow->start, flow->end - flow->start);
        flow->start = flow->end = 0;
        if (drained >= MOST_DRAINED)
            return;
        read_output(relay);
        if (flow->end == 0)
            return;
    }
}
