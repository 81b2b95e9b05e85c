#include "pty/output.h"

#include <sys/ioctl.h>

#include "base/clock.h"
#include "base/list.h"
#include "base/schedule.h"
#include "pty/escape_filter.h"
#include "pty/overlay.h"

enum {
    READ_BYTES = 65536,
    MAX_QUEUED_BYTES = 1 << 20, /* a background job may never stop writing */
    BULK_READS = 8,
    MAX_READS_IN_A_ROW = 64, /* so that Ctrl-C waits for a few milliseconds at most */
    PROMPT_BURST_MILLISECONDS = 2000,
    PROMPT_PAUSE_FACTOR = 10
};

static const struct timeval prompt_timeout = {1, 0};
static const struct timeval resize_delay = {0, 100000};

struct Output {
    const Terminal *terminal;
    int master;
    OutputEvents events;
    struct event *readable;
    struct event *writable;
    struct event *prompt_overdue;
    struct event *restore_size;
    EscapeFilter filter;
    Buffer filtered;      /* not queued yet: the output after the mark of a held prompt */
    size_t prompt_offset; /* where the mark is in `filtered`, or SIZE_MAX */
    Buffer queue;
    Buffer announcements;
    bool ended;
    bool mid_line;
    int64_t prompt_held_since; /* 0 unless a prompt is held */
    int64_t prompt_budget_end; /* see begin_prompt() */
    Overlay overlay;
    bool overlaid;
    char *drawing;
    void (*on_flushed)(void *context);
    void *flush_context;
};

/* The PTY has turned "\n" into "\r\n", and a terminal that is not raw would do so again. */
static void queue_text(Output *output, const char *bytes, size_t length)
{
    if (length == 0)
        return;
    output->mid_line = bytes[length - 1] != '\n' && bytes[length - 1] != '\r';
    const bool strips_returns = terminal_adds_returns(output->terminal);
    size_t start = 0;
    for (size_t i = 0; strips_returns && i + 1 < length; i++) {
        if (bytes[i] == '\r' && bytes[i + 1] == '\n') {
            buffer_append(&output->queue, bytes + start, i - start);
            start = i + 1;
        }
    }
    buffer_append(&output->queue, bytes + start, length - start);
}

static void queue_filtered(Output *output, size_t length)
{
    queue_text(output, output->filtered.data, length);
    buffer_consume(&output->filtered, length);
}

static void queue_announcements(Output *output)
{
    autofree char *text = buffer_finish(&output->announcements);
    autolist lines = list_split(text, "\n");
    EACH(line, &lines) {
        autofree char *whole = xasprintf("%s%s\r\n", output->mid_line ? "\r\n" : "", *line);
        queue_text(output, whole, strlen(whole));
    }
}

static void queue_prompt(Output *output)
{
    if (output->prompt_held_since == 0)
        return;
    const int64_t now = clock_milliseconds();
    output->prompt_budget_end += PROMPT_PAUSE_FACTOR * (now - output->prompt_held_since);
    output->prompt_held_since = 0;
    evtimer_del(output->prompt_overdue);
    if (!modes_on_alternate_screen(&output->filter.modes))
        queue_announcements(output);
    queue_filtered(output, output->filtered.length);
}

/*
 * Holds a prompt back, so that announcements can come before it. Any program can print the mark as
 * fast as it likes, so holds draw on a budget of time. Without budget, a prompt waits only for
 * the announcements that `on_prompt` makes itself.
 */
static void begin_prompt(Output *output)
{
    queue_filtered(output, output->prompt_offset);
    output->prompt_held_since = clock_milliseconds();
    if (output->prompt_held_since + PROMPT_BURST_MILLISECONDS < output->prompt_budget_end) {
        output->events.on_prompt(output->events.context, false);
        /* That call costs no budget, or a flood of marks would run up a debt without end. */
        output->prompt_held_since = clock_milliseconds();
        queue_prompt(output);
        return;
    }
    output->prompt_budget_end = MAX(output->prompt_budget_end, output->prompt_held_since) + 1;
    evtimer_add(output->prompt_overdue, &prompt_timeout);
    output->events.on_prompt(output->events.context, true);
}

static bool may_read(const Output *output)
{
    return !output->ended && !output->overlaid && output->prompt_held_since == 0;
}

/* Each read is written at once, or terminal and command would wait for each other in turn. */
static bool read_once(Output *output)
{
    char bytes[READ_BYTES];
    if (!may_read(output))
        return false;
    const ssize_t got = read(output->master, bytes, sizeof bytes);
    /* After the last slave is closed, Linux gives EIO and macOS gives 0. */
    output->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    if (got <= 0)
        return false;
    output->filter.screen_start = output->prompt_offset = SIZE_MAX;
    escape_filter_run(&output->filter, bytes, (size_t)got, &output->filtered);
    overlay_record(&output->overlay, &output->filter, &output->filtered);
    if (output->events.on_output != NULL)
        output->events.on_output(output->events.context);
    if (output->prompt_offset != SIZE_MAX)
        begin_prompt(output);
    else
        queue_filtered(output, output->filtered.length);
    return true;
}

/* Queues what the PTY holds, so that our own text can follow it. A flush holds no prompt back. */
static void read_ahead(Output *output, bool flushing)
{
    /* Half is kept for a flush, or a full queue would cut off the end of a command's output. */
    const size_t limit = flushing ? MAX_QUEUED_BYTES : MAX_QUEUED_BYTES / 2;
    size_t reads = 0;
    do {
        if (flushing)
            queue_prompt(output);
    } while (output->queue.length < limit && reads++ < MAX_QUEUED_BYTES / 1024 &&
             read_once(output));
}

/* False if the terminal is gone. */
static bool write_some(Output *output)
{
    const ssize_t wrote =
        terminal_write_some(output->terminal, output->queue.data, output->queue.length);
    buffer_consume(&output->queue, wrote < 0 ? output->queue.length : (size_t)wrote);
    if (output->queue.length > 0 || output->drawing == NULL)
        return wrote >= 0;
    autofree char *drawing = steal(&output->drawing);
    buffer_add(&output->queue, drawing);
    return write_some(output);
}

/* Only the loop calls `on_loss` and `on_flushed`, so neither runs inside a call by our owner. */
static void on_ready(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Output *output = context;
    /* During bulk output, the PTY has its next 4 KiB ready as soon as the last are written. */
    for (int reads = 1; reads <= MAX_READS_IN_A_ROW; reads++) {
        const bool got =
            output->queue.length == 0 && output->on_flushed == NULL && read_once(output);
        if (!write_some(output)) {
            output->events.on_loss(output->events.context);
            return;
        }
        if (!got || output->queue.length > 0)
            break;
        if (reads == BULK_READS)
            schedule_time_slice(TIME_SLICE_USUAL);
    }
    if (output->queue.length > 0) {
        event_add(output->writable, NULL);
        return;
    }
    if (may_read(output))
        event_add(output->readable, NULL);
    void (*on_flushed)(void *) = output->on_flushed;
    output->on_flushed = NULL;
    if (on_flushed != NULL)
        on_flushed(output->flush_context);
}

/* Writes what the terminal takes now, and leaves the rest to the loop. */
static void send_queue(Output *output)
{
    write_some(output);
    event_active(output->writable, EV_WRITE, 0);
}

void output_release_prompt(Output *output)
{
    queue_prompt(output);
    send_queue(output);
}

static void on_prompt_overdue(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    output_release_prompt(context);
}

static void on_restore_size(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    output_resize(context);
}

static void on_prompt_mark(void *context)
{
    Output *output = context;
    output->prompt_offset = output->filtered.length;
}

static void on_drop(void *context, Hazard hazard)
{
    const Output *output = context;
    output->events.on_drop(output->events.context, hazard);
}

Output *output_new(struct event_base *loop, const Terminal *terminal, int master,
                   EscapeOptions options, OutputEvents events)
{
    Output *output =
        NEW(Output, .terminal = terminal, .master = master, .events = events,
            .filter = {.options = options, .on_drop = on_drop, .on_prompt = on_prompt_mark});
    output->filter.context = output;
    output->readable = event_new(loop, master, EV_READ, on_ready, output);
    output->writable = event_new(loop, terminal->fd, EV_WRITE, on_ready, output);
    output->prompt_overdue = evtimer_new(loop, on_prompt_overdue, output);
    output->restore_size = evtimer_new(loop, on_restore_size, output);
    event_add(output->readable, NULL);
    return output;
}

void output_free(Output *output)
{
    queue_prompt(output);
    escape_filter_interrupt(&output->filter, &output->queue);
    modes_undo(&output->filter.modes, &output->queue);
    queue_announcements(output);
    terminal_write(output->terminal, output->queue.data, output->queue.length);
    overlay_forget(&output->overlay);
    buffer_free(&output->filtered);
    buffer_free(&output->queue);
    event_free(output->readable);
    event_free(output->writable);
    event_free(output->prompt_overdue);
    event_free(output->restore_size);
    free(output->drawing);
    free(output);
}

/* Whether a line of ours would disturb nothing. No editor or prompt draws in canonical mode. */
static bool is_between_lines(const Output *output)
{
    struct termios modes;
    return !output->overlaid && output->prompt_held_since == 0 &&
           tcgetattr(output->master, &modes) == 0 && (modes.c_lflag & ICANON) &&
           !modes_on_alternate_screen(&output->filter.modes) &&
           !escape_filter_is_streaming(&output->filter) &&
           (output->terminal->raw || !terminal_is_foreground(output->terminal) ||
            terminal_is_cooked(output->terminal));
}

void output_announce(Output *output, const char *lines)
{
    if (output->announcements.length < READ_BYTES)
        buffer_add(&output->announcements, lines);
    read_ahead(output, false);
    if (output->queue.length < MAX_QUEUED_BYTES && is_between_lines(output))
        queue_announcements(output);
    send_queue(output);
}

void output_flush(Output *output, void (*done)(void *context), void *context)
{
    read_ahead(output, true);
    output->on_flushed = done;
    output->flush_context = context;
    send_queue(output);
}

/* A program redraws its screen for a new size, so the record of its old drawing is discarded. */
void output_resize(Output *output)
{
    struct winsize before = {0};
    struct winsize after = {0};
    ioctl(output->master, TIOCGWINSZ, &before);
    terminal_copy_size(output->terminal, output->master);
    ioctl(output->master, TIOCGWINSZ, &after);
    if (before.ws_row != after.ws_row || before.ws_col != after.ws_col)
        overlay_forget(&output->overlay);
}

void output_show_overlay(Output *output)
{
    read_ahead(output, true);
    escape_filter_interrupt(&output->filter, &output->queue);
    overlay_enter(&output->filter.modes, &output->queue);
    output->overlaid = true;
    send_queue(output);
}

void output_draw_overlay(Output *output, const char *drawing)
{
    free(output->drawing);
    output->drawing = xstrdup(drawing);
    send_queue(output);
}

void output_hide_overlay(Output *output)
{
    free(steal(&output->drawing));
    output->overlaid = false;
    output->on_flushed = NULL;
    /* Many programs redraw only when the size changes, so it is changed for a moment. */
    struct winsize size;
    if (!overlay_leave(&output->overlay, &output->filter.modes, &output->queue) &&
        ioctl(output->master, TIOCGWINSZ, &size) == 0 && size.ws_col > 1) {
        size.ws_col--;
        ioctl(output->master, TIOCSWINSZ, &size);
        evtimer_add(output->restore_size, &resize_delay);
    }
    send_queue(output);
}

bool output_follows_failure(const Output *output)
{
    return output->filter.command_failed;
}

void output_signal(Output *output, const char *sequences)
{
    buffer_add(&output->queue, sequences);
    send_queue(output);
}
