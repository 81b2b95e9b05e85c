#include "pty/relay.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <termios.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/list.h"
#include "pty/state.h"

enum {
    BUFFER_SIZE = 65536,
    MOST_DRAINED = 1 << 20,
    READS_OF_BULK = 8,
    MOST_READS_IN_A_ROW = 64, /* so that Ctrl-C waits for a few milliseconds at most */
    PROMPT_BURST_MILLISECONDS = 2000,
    PROMPT_PAUSE_FACTOR = 10
};

static bool is_transient(int error)
{
    return error == EAGAIN || error == EINTR;
}

/* Writes what it can without waiting. False if the reader is gone. */
static bool write_some(Flow *flow)
{
    const size_t left = flow->bytes.length - flow->start;
    const ssize_t wrote =
        left > 0 ? write(event_get_fd(flow->writable), flow->bytes.data + flow->start, left) : 0;
    const bool gone = wrote < 0 && !is_transient(errno);
    flow->start += wrote > 0 ? (size_t)wrote : 0;
    if (gone || flow->start == flow->bytes.length)
        flow->start = flow->bytes.length = 0;
    return !gone;
}

static void await_next(const Flow *flow, bool keep_reading)
{
    if (flow->bytes.length > 0)
        event_add(flow->writable, NULL);
    else if (keep_reading)
        event_add(flow->readable, NULL);
}

static void flush_input(Relay *relay)
{
    if (write_some(&relay->input))
        await_next(&relay->input, relay->has_keyboard);
}

static void take_turns(Relay *relay, Turns turns)
{
    if (relay->turns != turns)
        schedule_turns(turns);
    relay->turns = turns;
}

static void on_input(evutil_socket_t fd, short what, void *context)
{
    Relay *relay = context;
    if (what == EV_READ) {
        char bytes[BUFFER_SIZE];
        const ssize_t got = read(fd, bytes, sizeof bytes);
        if (got <= 0 && terminal_is_gone(relay->terminal)) {
            relay->events.on_loss(relay->events.context);
            return;
        }
        if (got > 0 && relay->cover.shown) {
            cover_take_input(relay, bytes, (size_t)got);
        } else if (got > 0 && !relay->events.on_input(relay->events.context, bytes, (size_t)got)) {
            buffer_append(&relay->input.bytes, bytes, (size_t)got);
            relay->last_key = bytes[got - 1];
        }
    }
    /* A program that does not read must not keep the keys from a card. */
    if (relay->cover.shown)
        event_add(relay->input.readable, NULL);
    flush_input(relay);
    take_turns(relay, TURNS_SHORT);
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

/* Adds them to the output, as a PTY would have written them. */
static void add_announcements(Relay *relay)
{
    Buffer *output = &relay->output.bytes;
    autofree char *text = buffer_finish(&relay->announcements);
    autolist lines = list_split(text, "\n");
    if (output->length > 0)
        relay->mid_line = strchr("\r\n", output->data[output->length - 1]) == NULL;
    EACH(line, &lines) {
        buffer_printf(output, "%s%s\r\n", relay->mid_line ? "\r\n" : "", *line);
        relay->mid_line = false;
    }
}

static void on_prompt(void *context)
{
    Relay *relay = context;
    /* A program can print the mark too, and as fast as it likes. */
    const int64_t now = clock_milliseconds();
    if (now + PROMPT_BURST_MILLISECONDS >= relay->next_prompt) {
        relay->sifting = true;
        relay->events.on_prompt(relay->events.context);
        relay->sifting = false;
        const int64_t cost = clock_milliseconds() - now;
        relay->next_prompt = MAX(relay->next_prompt, now) + PROMPT_PAUSE_FACTOR * cost + 1;
    }
    if (!modes_on_alternate_screen(&relay->sieve.modes))
        add_announcements(relay);
}

static void on_drop(void *context, Hazard hazard)
{
    const Relay *relay = context;
    if (relay->events.on_drop != NULL)
        relay->events.on_drop(relay->events.context, hazard);
}

static void adapt_line_ends(Relay *relay)
{
    Buffer *output = &relay->output.bytes;
    if ((!relay->has_keyboard || relay->shared) && terminal_adds_returns(relay->terminal))
        output->length = drop_returns(output->data, output->length);
}

static size_t read_output(Relay *relay)
{
    Buffer *output = &relay->output.bytes;
    char bytes[BUFFER_SIZE];
    /* One read at a time: gathering more first makes the terminal and the command take turns. */
    const ssize_t got = read(relay->master, bytes, sizeof bytes);
    /* After the last slave is closed, Linux gives EIO and macOS gives 0. */
    relay->output_ended = got == 0 || (got < 0 && !is_transient(errno));

    if (got <= 0)
        return 0;
    relay->sieve.screen_start = SIZE_MAX;
    sieve_run(&relay->sieve, bytes, (size_t)got, output);
    const bool entered = relay->sieve.screen_start != SIZE_MAX;
    const size_t start = entered ? relay->sieve.screen_start : 0;
    if (entered || !modes_on_alternate_screen(&relay->sieve.modes))
        cover_forget(&relay->cover);
    if (modes_on_alternate_screen(&relay->sieve.modes) && output->length > start)
        cover_record(&relay->cover, output->data + start, output->length - start);
    if (output->length > 0)
        relay->mid_line =
            output->data[output->length - 1] != '\n' && output->data[output->length - 1] != '\r';
    adapt_line_ends(relay);
    return (size_t)got;
}

static void on_output(evutil_socket_t fd, short what, void *context)
{
    (void)fd;
    Relay *relay = context;
    /* In bulk, a PTY has its next 4 KiB ready by the time that these are written. */
    for (int reads = 1; reads <= MOST_READS_IN_A_ROW; reads++) {
        const size_t got = what == EV_READ ? read_output(relay) : 0;
        if (!write_some(&relay->output)) {
            relay->events.on_loss(relay->events.context);
            return;
        }
        if (got == 0 || relay->output.bytes.length > 0)
            break;
        if (reads == READS_OF_BULK)
            take_turns(relay, TURNS_USUAL);
    }
    await_next(&relay->output, !relay->output_ended);
}

void relay_write_output(Relay *relay)
{
    Flow *flow = &relay->output;
    if (flow->start < flow->bytes.length)
        terminal_write(relay->terminal, flow->bytes.data + flow->start,
                       flow->bytes.length - flow->start);
    flow->start = flow->bytes.length = 0;
}

static void write_announcements(Relay *relay)
{
    add_announcements(relay);
    adapt_line_ends(relay);
    relay_write_output(relay);
}

Relay *relay_new(struct event_base *loop, Terminal *terminal, int master, Policy policy,
                 RelayEvents events)
{
    Relay *relay = xcalloc(1, sizeof *relay);
    relay->terminal = terminal;
    relay->master = master;
    relay->events = events;
    relay->sieve.policy = policy;
    relay->sieve.on_drop = on_drop;
    relay->sieve.on_prompt = on_prompt;
    relay->sieve.context = relay;
    relay->input.readable = event_new(loop, terminal->fd, EV_READ, on_input, relay);
    relay->input.writable = event_new(loop, master, EV_WRITE, on_input, relay);
    relay->output.readable = event_new(loop, master, EV_READ, on_output, relay);
    relay->output.writable = event_new(loop, terminal->fd, EV_WRITE, on_output, relay);
    cover_init(relay, loop);
    evutil_make_socket_nonblocking(master);
    event_add(relay->output.readable, NULL);
    return relay;
}

void relay_free(Relay *relay)
{
    if (relay == NULL)
        return;
    sieve_interrupt(&relay->sieve, &relay->output.bytes);
    modes_undo(&relay->sieve.modes, &relay->output.bytes);
    relay_write_output(relay);
    write_announcements(relay);
    cover_free(&relay->cover);
    buffer_free(&relay->input.bytes);
    buffer_free(&relay->output.bytes);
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
    char bytes[BUFFER_SIZE];
    if (!relay->has_keyboard)
        buffer_append(&flow->bytes, bytes,
                      terminal_read_typeahead(relay->terminal, bytes, sizeof bytes));
    terminal_make_raw(relay->terminal, shared);
    relay->has_keyboard = true;
    relay->shared = shared;
    event_del(flow->readable);
    flush_input(relay);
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

/* In canonical mode, no editor, prompt or other program draws on the screen. */
static bool is_between_lines(const Relay *relay)
{
    struct termios modes;
    return !relay->cover.shown && tcgetattr(relay->master, &modes) == 0 &&
           (modes.c_lflag & ICANON) && !modes_on_alternate_screen(&relay->sieve.modes) &&
           !sieve_is_streaming(&relay->sieve) &&
           (relay->has_keyboard || !terminal_is_foreground(relay->terminal) ||
            terminal_is_cooked(relay->terminal));
}

void relay_announce(Relay *relay, const char *lines)
{
    if (!relay->sifting)
        relay_drain(relay);
    if (relay->announcements.length < BUFFER_SIZE)
        buffer_add(&relay->announcements, lines);
    if (!relay->sifting && is_between_lines(relay))
        write_announcements(relay);
}

/* A program draws its screen anew for a new size. */
void relay_resize(Relay *relay)
{
    struct winsize before = {0};
    struct winsize after = {0};
    ioctl(relay->master, TIOCGWINSZ, &before);
    terminal_copy_size(relay->terminal, relay->master);
    ioctl(relay->master, TIOCGWINSZ, &after);
    if (before.ws_row != after.ws_row || before.ws_col != after.ws_col)
        cover_forget(&relay->cover);
}

void relay_type(Relay *relay, const char *text)
{
    buffer_add(&relay->input.bytes, text);
    flush_input(relay);
}

void relay_drain(Relay *relay)
{
    if (relay->cover.shown)
        return;
    relay_write_output(relay);
    for (size_t drained = 0, got; drained < MOST_DRAINED && (got = read_output(relay)) > 0;
         drained += got)
        relay_write_output(relay);
}
