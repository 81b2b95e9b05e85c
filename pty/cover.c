/*
 * A screen of our own over the sandbox's. Over ordinary output it is the alternate screen, which
 * the terminal takes away again. A program that is on that screen already gets its drawing
 * replayed.
 */
#include <sys/ioctl.h>

#include "pty/state.h"

enum {
    MOST_JOURNAL_BYTES = 1 << 20,
    MOST_FORWARDED_BYTES = 65536
};

/* No margins, no other character set, no hyperlink, no style. */
#define PLAIN "\033(B\017\033]8;;\033\\\033[0m"

static const struct timeval escape_patience = {0, 50000};
static const struct timeval resize_patience = {0, 100000};

static void on_escape_alone(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Relay *relay = context;
    relay->events.on_key(relay->events.context, keys_settle(&relay->cover.keys));
}

static void on_true_size(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    relay_resize(context);
}

void cover_init(Relay *relay, struct event_base *loop)
{
    relay->cover.escape_alone = evtimer_new(loop, on_escape_alone, relay);
    relay->cover.true_size = evtimer_new(loop, on_true_size, relay);
}

void cover_free(Cover *cover)
{
    event_free(cover->escape_alone);
    event_free(cover->true_size);
    cover_forget(cover);
}

void cover_record(Cover *cover, const char *bytes, size_t length)
{
    cover->overflowed |= cover->journal.length + length > MOST_JOURNAL_BYTES;
    if (cover->overflowed)
        buffer_free(&cover->journal);
    else if (length > 0)
        buffer_append(&cover->journal, bytes, length);
}

void cover_forget(Cover *cover)
{
    buffer_free(&cover->journal);
    cover->overflowed = false;
}

void cover_take_input(Relay *relay, const char *bytes, size_t length)
{
    Cover *cover = &relay->cover;
    evtimer_del(cover->escape_alone);
    for (size_t i = 0; i < length && cover->shown; i++) {
        const Keystroke key = keys_take(&cover->keys, bytes[i]);
        /* The program may be waiting for it. */
        if (key == KEYSTROKE_REPLY && relay->input.bytes.length < MOST_FORWARDED_BYTES)
            buffer_append(&relay->input.bytes, cover->keys.bytes, cover->keys.length);
        relay->events.on_key(relay->events.context, key);
    }
    if (cover->shown && keys_are_pending(&cover->keys))
        evtimer_add(cover->escape_alone, &escape_patience);
}

void relay_cover(Relay *relay)
{
    Buffer *output = &relay->output.bytes;
    const Modes *modes = &relay->sieve.modes;
    relay_drain(relay);
    sieve_interrupt(&relay->sieve, output);
    buffer_add(output, modes_on_alternate_screen(modes) ? "" : "\033[?1049h");
    modes_suspend(modes, output);
    buffer_add(output, PLAIN);
    relay_write_output(relay);

    relay->cover.shown = true;
    relay->cover.keys = (Keys){0};
    event_del(relay->output.readable);
    event_del(relay->output.writable);
    event_add(relay->input.readable, NULL);
}

/* Queries, bells and notifications have had their effect, and are left out. */
static void replay(const Cover *cover, Buffer *output)
{
    autofree Sieve *sieve = xcalloc(1, sizeof *sieve);
    sieve->policy = (Policy){.machine = "", .mark = "", .only_drawing = true};
    buffer_add(output, "\033[r\033[2J\033[H");
    if (cover->journal.length > 0)
        sieve_run(sieve, cover->journal.data, cover->journal.length, output);
}

/* Many programs redraw only for a size that differs. */
static void ask_for_redraw(Relay *relay)
{
    struct winsize size;
    if (ioctl(relay->master, TIOCGWINSZ, &size) != 0 || size.ws_col < 2)
        return;
    size.ws_col--;
    ioctl(relay->master, TIOCSWINSZ, &size);
    evtimer_add(relay->cover.true_size, &resize_patience);
}

void relay_uncover(Relay *relay)
{
    Buffer *output = &relay->output.bytes;
    const Modes *modes = &relay->sieve.modes;
    buffer_add(output, PLAIN "\033[?7h");
    if (modes_on_alternate_screen(modes))
        replay(&relay->cover, output);
    modes_resume(modes, output);
    relay_write_output(relay);

    relay->cover.shown = false;
    evtimer_del(relay->cover.escape_alone);
    if (relay->cover.overflowed)
        ask_for_redraw(relay);
    if (!relay->output_ended)
        event_add(relay->output.readable, NULL);
}
