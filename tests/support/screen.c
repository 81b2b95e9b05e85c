#include "tests/support/screen.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>
#include <vterm.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    READ_BUFFER_BYTES = 4095 /* of a terminal on Linux */
};

struct Window {
    int master;
    int slave; /* held, because on macOS its last close discards unread output */
    pid_t leader;
    int status;
    VTerm *emulator;
    Buffer received;
    Buffer to_send;
    size_t sent;
    Buffer text;
    Buffer title;
    bool mouse;
    bool alternate;
    bool hidden_cursor;
    int commands;
};

typedef bool Condition(Window *window, const void *argument);

static int on_property(VTermProp property, VTermValue *value, void *context)
{
    Window *window = context;
    if (property == VTERM_PROP_MOUSE)
        window->mouse = value->number != VTERM_PROP_MOUSE_NONE;
    if (property == VTERM_PROP_ALTSCREEN)
        window->alternate = value->boolean;
    if (property == VTERM_PROP_CURSORVISIBLE)
        window->hidden_cursor = !value->boolean;
    if (property == VTERM_PROP_TITLE) {
#if VTERM_VERSION_MINOR >= 2
        if (value->string.initial)
            buffer_free(&window->title);
        buffer_append(&window->title, value->string.str, value->string.len);
#else
        buffer_free(&window->title);
        buffer_add(&window->title, value->string);
#endif
    }
    return 1;
}

Window *window_open(const char *script)
{
    static const VTermScreenCallbacks callbacks = {.settermprop = on_property};
    Window *window = xcalloc(1, sizeof *window);
    window->emulator = vterm_new(WINDOW_ROWS, WINDOW_COLUMNS);
    vterm_set_utf8(window->emulator, 1);
    VTermScreen *cells = vterm_obtain_screen(window->emulator);
    vterm_screen_set_callbacks(cells, &callbacks, window);
    vterm_screen_enable_altscreen(cells, 1);
    vterm_screen_reset(cells, 1);
    buffer_add(&window->received, "");

    const struct winsize size = {WINDOW_ROWS, WINDOW_COLUMNS, 0, 0};
    window->leader = fork_on_pty(&window->master, &window->slave, size);
    if (window->leader == 0)
        become_script(script);
    assert_true(window->leader > 0);
    adopt(window->leader);
    adopt_descriptor(&window->master);
    adopt_descriptor(&window->slave);
    fcntl(window->master, F_SETFL, O_NONBLOCK);
    window->status = -1;
    return window;
}

Window *window_open_outer(void)
{
    /* Without +H, bash 3.2 takes the end of `$!;` for a history event. */
    Window *window = window_open(
        "PS1='" OUTER_PROMPT "' HISTFILE= BASH_SILENCE_DEPRECATION_WARNING=1 exec bash --norc +H");
    see_prompt(window, OUTER_PROMPT);
    return window;
}

/* With select, because poll does not work on the terminals of macOS. */
static void pause_until_ready(int fd, bool writing)
{
    fd_set readable;
    fd_set writable;
    FD_ZERO(&readable);
    FD_ZERO(&writable);
    if (fd >= 0) {
        FD_SET(fd, &readable);
        FD_SET(fd, &writable);
    }
    select(fd + 1, &readable, writing ? &writable : NULL, NULL, &(struct timeval){.tv_usec = 5000});
}

/* Moves bytes both ways for a moment. Says whether any arrived. */
static bool exchange(Window *window)
{
    const size_t waiting = window->to_send.length - window->sent;
    pause_until_ready(window->master, waiting > 0);
    const ssize_t wrote =
        waiting ? write(window->master, window->to_send.data + window->sent, waiting) : 0;
    window->sent += wrote > 0 ? wrote : 0;

    char bytes[65536];
    const ssize_t got = read(window->master, bytes, sizeof bytes);
    if (got <= 0)
        return false;
    buffer_append(&window->received, bytes, got);
    vterm_input_write(window->emulator, bytes, got);
    buffer_append(&window->to_send, bytes,
                  vterm_output_read(window->emulator, bytes, sizeof bytes));
    return true;
}

static void await(Window *window, Condition *condition, const void *argument, const char *what)
{
    const time_t deadline = time(NULL) + timeout_seconds();
    while (!condition(window, argument)) {
        if (time(NULL) > deadline)
            fail_msg("waited in vain for \"%s\". The screen:\n%s", what, screen(window));
        exchange(window);
    }
}

static void add_cells(Window *window, int row, int columns)
{
    const VTermScreen *cells = vterm_obtain_screen(window->emulator);
    for (int column = 0; column < columns; column++) {
        VTermScreenCell cell;
        vterm_screen_get_cell(cells, (VTermPos){row, column}, &cell);
        char bytes[32];
        const VTermRect one = {row, row + 1, column, column + 1};
        buffer_append(&window->text, bytes, vterm_screen_get_text(cells, bytes, sizeof bytes, one));
        buffer_add(&window->text, cell.chars[0] == 0 ? " " : "");
    }
}

const char *screen(Window *window)
{
    int rows;
    int columns;
    vterm_get_size(window->emulator, &rows, &columns);
    buffer_free(&window->text);
    buffer_add(&window->text, "\n");
    for (int row = 0; row < rows; row++) {
        add_cells(window, row, columns);
        while (window->text.data[window->text.length - 1] == ' ')
            window->text.length--;
        buffer_add(&window->text, "\n");
    }
    return window->text.data;
}

/* Every cell with its colours and attributes, and the cursor. */
static char *screen_in_full(Window *window)
{
    Buffer text = {0};
    VTermScreen *cells = vterm_obtain_screen(window->emulator);
    VTermPos at;
    vterm_state_get_cursorpos(vterm_obtain_state(window->emulator), &at);
    buffer_printf(&text, "%scursor %d,%d %d%d%d\n", screen(window), at.row, at.col,
                  window->hidden_cursor, window->mouse, window->alternate);
    for (at.row = 0; at.row < WINDOW_ROWS; at.row++) {
        char last[64] = "";
        for (at.col = 0; at.col < WINDOW_COLUMNS; at.col++) {
            VTermScreenCell cell;
            char style[sizeof last];
            vterm_screen_get_cell(cells, at, &cell);
            vterm_screen_convert_color_to_rgb(cells, &cell.fg);
            vterm_screen_convert_color_to_rgb(cells, &cell.bg);
            snprintf(style, sizeof style, "%d%d%d%d %02x%02x%02x/%02x%02x%02x", cell.attrs.bold,
                     cell.attrs.underline, cell.attrs.italic, cell.attrs.reverse, cell.fg.rgb.red,
                     cell.fg.rgb.green, cell.fg.rgb.blue, cell.bg.rgb.red, cell.bg.rgb.green,
                     cell.bg.rgb.blue);
            if (strcmp(style, last) != 0)
                buffer_printf(&text, "%d,%d:%s ", at.row, at.col, style);
            memcpy(last, style, sizeof last);
        }
    }
    return buffer_finish(&text);
}

static bool shows(Window *window, const void *text)
{
    return strstr(screen(window), text) != NULL;
}

static bool prompts(Window *window, const void *text)
{
    VTermPos cursor;
    vterm_state_get_cursorpos(vterm_obtain_state(window->emulator), &cursor);
    buffer_free(&window->text);
    add_cells(window, cursor.row, cursor.col);
    return window->text.length > 0 && text_ends(window->text.data, text);
}

static bool has_sent_all(Window *window, const void *unused)
{
    (void)unused;
    return window->sent == window->to_send.length;
}

static bool has_ended(Window *window, const void *unused)
{
    (void)unused;
    int status;
    if (waitpid(window->leader, &status, WNOHANG) == window->leader)
        window->status = WIFEXITED(status) ? WEXITSTATUS(status) : 256 + WTERMSIG(status);
    return window->status >= 0;
}

static bool is_raw(Window *window, const void *raw)
{
    struct termios modes;
    return tcgetattr(window->master, &modes) == 0 && !(modes.c_lflag & ISIG) == *(const bool *)raw;
}

void see(Window *window, const char *text)
{
    await(window, shows, text, text);
}

static bool looks_like(Window *window, const void *other)
{
    exchange((Window *)other);
    autofree char *one = screen_in_full(window);
    autofree char *another = screen_in_full((Window *)other);
    return strcmp(one, another) == 0;
}

void see_alike(Window *window, Window *other)
{
    await(window, looks_like, other, "the same cells as in the other window");
}

static bool differs(Window *window, const void *before)
{
    return strcmp(screen(window), before) != 0;
}

void see_change(Window *window, const char *before)
{
    await(window, differs, before, "a change");
    while (exchange(window))
        continue;
}

void see_prompt(Window *window, const char *text)
{
    await(window, prompts, text, text);
}

void see_raw(Window *window, bool raw)
{
    await(window, is_raw, &raw, raw ? "raw mode" : "cooked mode");
}

static bool has_full_buffer(const Window *window)
{
    int waiting = 0;
    return ioctl(window->master, FIONREAD, &waiting) == 0 && waiting >= READ_BUFFER_BYTES;
}

/* The kernel moves bytes on to the master's buffer later, which makes room until that is full. */
void stall(Window *window)
{
    const time_t deadline = time(NULL) + timeout_seconds();
    /* With a description of its own, because the program's must go on blocking. */
    autoclose int fd = open(ptsname(window->master), O_WRONLY | O_NONBLOCK | O_NOCTTY);
    assert_true(fd >= 0);
    while (!has_full_buffer(window) || write(fd, "\r", 1) == 1) {
        if (!has_full_buffer(window) && write(fd, "\r", 1) != 1)
            usleep(1000);
        if (time(NULL) > deadline)
            fail_msg("the terminal still takes output after %d s", timeout_seconds());
    }
}

void type(Window *window, const char *keys)
{
    buffer_add(&window->to_send, keys);
    await(window, has_sent_all, NULL, "the keys to be taken");
}

void enter(Window *window, const char *line)
{
    autofree char *keys = xasprintf("%s; echo done''-%d\r", line, ++window->commands);
    autofree char *answer = xasprintf("done-%d\n", window->commands);
    type(window, keys);
    see(window, answer);
}

void resize(Window *window, int rows, int columns, int width, int height)
{
    vterm_set_size(window->emulator, rows, columns);
    assert_int_equal(
        ioctl(window->master, TIOCSWINSZ, &(struct winsize){rows, columns, width, height}), 0);
}

int window_wait(Window *window)
{
    await(window, has_ended, NULL, "the end");
    while (exchange(window))
        continue;
    return window->status;
}

int window_close(Window *window)
{
    close_descriptor(&window->slave);
    close_descriptor(&window->master);
    return window_wait(window);
}

const char *transcript(const Window *window)
{
    return window->received.data;
}

const char *title(const Window *window)
{
    return window->title.data ? window->title.data : "";
}

bool has_odd_modes(const Window *window)
{
    return window->mouse || window->alternate || window->hidden_cursor;
}

pid_t window_leader(const Window *window)
{
    return window->leader;
}

void answer_card(Window *window, const char *subject, const char *keys)
{
    see(window, subject);
    see(window, LISTENING);
    type(window, keys);
}
