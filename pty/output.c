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
    READS_OF_BULK = 8,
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
    struct event *true_size;
    EscapeFilter filter;
    Buffer filtered; /* not queued yet: what follows the mark of a prompt that waits */
    size_t mark;     /* where in `filtered` the filter has met that mark */
    Buffer queue;
    Buffer announcements;
    bool ended;
    bool mid_line;
    int64_t prompt_since; /* 0 unless one waits */
    int64_t next_prompt;  /* limits how often a prompt may wait */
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
    const bool strips = terminal_adds_returns(output->terminal);
    size_t start = 0;
    for (size_t i = 0; strips && i + 1 < length; i++) {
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
    if (output->prompt_since == 0)
        return;
    const int64_t now = clock_milliseconds();
    output->next_prompt += PROMPT_PAUSE_FACTOR * (now - output->prompt_since);
    output->prompt_since = 0;
    evtimer_del(output->prompt_overdue);
    if (!modes_on_alternate_screen(&output->filter.modes))
        queue_announcements(output);
    queue_filtered(output, output->filtered.length);
}

/* A program can print the mark too, and as fast as it likes. */
static void begin_prompt(Output *output)
{
    queue_filtered(output, output->mark);
    output->prompt_since = clock_milliseconds();
    if (output->prompt_since + PROMPT_BURST_MILLISECONDS < output->next_prompt) {
        queue_prompt(output);
        return;
    }
    output->next_prompt = MAX(output->next_prompt, output->prompt_since) + 1;
    evtimer_add(output->prompt_overdue, &prompt_timeout);
    output->events.on_prompt(output->events.context);
}

/* One read at a time: gathering more first makes the terminal and the command take turns. */
static bool read_once(Output *output)
{
    char bytes[READ_BYTES];
    if (output->ended || output->overlaid || output->prompt_since != 0)
        return false;
    const ssize_t got = read(output->master, bytes, sizeof bytes);
    /* After the last slave is closed, Linux gives EIO and macOS gives 0. */
    output->ended = got == 0 || (got < 0 && errno != EAGAIN && errno != EINTR);
    if (got <= 0)
        return false;
    output->filter.screen_start = output->mark = SIZE_MAX;
    escape_filter_run(&output->filter, bytes, (size_t)got, &output->filtered);
    overlay_record(&output->overlay, &output->filter, &output->filtered);
    if (output->mark != SIZE_MAX)
        begin_prompt(output);
    else
        queue_filtered(output, output->filtered.length);
    return true;
}

/* Queues what the PTY holds now, so that something of ours can follow it. */
static void read_ahead(Output *output, bool past_prompts)
{
    size_t reads = 0;
    do {
        if (past_prompts)
            queue_prompt(output);
    } while (output->queue.length < MAX_QUEUED_BYTES && reads++ < MAX_QUEUED_BYTES / 1024 &&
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

/* `on_loss` and `on_flushed` come from here alone, so neither runs while its owner calls us. */
static void on_ready(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Output *output = context;
    /* In bulk, a PTY has its next 4 KiB ready by the time that these are written. */
    for (int reads = 1; reads <= MAX_READS_IN_A_ROW; reads++) {
        const bool got =
            output->queue.length == 0 && output->on_flushed == NULL && read_once(output);
        if (!write_some(output)) {
            output->events.on_loss(output->events.context);
            return;
        }
        if (!got || output->queue.length > 0)
            break;
        if (reads == READS_OF_BULK)
            schedule_time_slice(TIME_SLICE_USUAL);
    }
    if (output->queue.length > 0) {
        event_add(output->writable, NULL);
        return;
    }
    if (!output->ended && !output->overlaid && output->prompt_since == 0)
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

static void on_true_size(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    output_resize(context);
}

static void on_mark(void *context)
{
    Output *output = context;
    output->mark = output->filtered.length;
}

static void on_drop(void *context, Hazard hazard)
{
    const Output *output = context;
    output->events.on_drop(output->events.context, hazard);
}

Output *output_new(struct event_base *loop, const Terminal *terminal, int master,
                   EscapeOptions options, OutputEvents events)
{
    Output *output = xcalloc(1, sizeof *output);
    output->terminal = terminal;
    output->master = master;
    output->events = events;
    output->filter.options = options;
    output->filter.on_drop = on_drop;
    output->filter.on_prompt = on_mark;
    output->filter.context = output;
    output->readable = event_new(loop, master, EV_READ, on_ready, output);
    output->writable = event_new(loop, terminal->fd, EV_WRITE, on_ready, output);
    output->prompt_overdue = evtimer_new(loop, on_prompt_overdue, output);
    output->true_size = evtimer_new(loop, on_true_size, output);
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
    event_free(output->true_size);
    free(output->drawing);
    free(output);
}

/* In canonical mode, no editor, prompt or other program draws on the screen. */
static bool is_between_lines(const Output *output)
{
    struct termios modes;
    return !output->overlaid && output->prompt_since == 0 &&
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
    if (is_between_lines(output))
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

/* A program draws its screen anew for a new size, so its earlier drawing is of no more use. */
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
    /* Many programs redraw only for a size that differs. */
    struct winsize size;
    if (!overlay_leave(&output->overlay, &output->filter.modes, &output->queue) &&
        ioctl(output->master, TIOCGWINSZ, &size) == 0 && size.ws_col > 1) {
        size.ws_col--;
        ioctl(output->master, TIOCSWINSZ, &size);
        evtimer_add(output->true_size, &resize_delay);
    }
    send_queue(output);
}
