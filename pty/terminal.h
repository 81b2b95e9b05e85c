/* The user's real terminal. No descriptor of it ever enters a sandbox. */
#pragma once

#include <termios.h>

#include "base/libc.h"

typedef struct {
    int fd;      /* our own, so that O_NONBLOCK does not reach the calling shell */
    bool blocks; /* `fd` is only a dup of the caller's, and lacks O_NONBLOCK */
    dev_t device;
    bool raw;
    bool shared; /* see terminal_make_raw() */
    struct termios saved;
} Terminal;

/* The terminal on standard input, output or error, else the controlling one; NULL if none. */
Terminal *terminal_open(void);
/* Restores the terminal's modes and frees it. Accepts NULL. */
void terminal_close(Terminal *terminal);

/* Whether `fd` leads to this terminal. False for a NULL terminal. */
bool terminal_is_on(const Terminal *terminal, int fd);
/* Only the keys of a controlling terminal send signals to our process group. */
bool terminal_is_controlling(const Terminal *terminal);
bool terminal_is_foreground(const Terminal *terminal);
bool terminal_is_gone(const Terminal *terminal);
/* Whether it edits and echoes lines: no pager, line editor or password prompt is using it. */
bool terminal_is_cooked(const Terminal *terminal);
/* Whether a scopeshelf, this one or another, has made it raw. */
bool terminal_is_taken(const Terminal *terminal);
/* Whether it writes "\n" as "\r\n". */
bool terminal_adds_returns(const Terminal *terminal);

void terminal_copy_modes(const Terminal *terminal, int pty);
void terminal_copy_size(const Terminal *terminal, int pty);

/*
 * Reads the finished lines that were typed ahead, before raw mode turns a typed end of file into
 * a NUL. Returns how many bytes it put into `bytes`.
 */
size_t terminal_read_typeahead(const Terminal *terminal, char *bytes, size_t size);
/* `shared` keeps output processing on, for the rest of a pipeline. May be repeated. */
void terminal_make_raw(Terminal *terminal, bool shared);
/* Async-signal-safe. In the background it only forgets that the terminal was raw. */
void terminal_restore(Terminal *terminal);
/* Like read(2), but never waits, also if another process has taken the input first. */
ssize_t terminal_read_some(const Terminal *terminal, char *bytes, size_t size);
/* Never waits. Gives how many bytes were written, or -1 if the terminal is gone. */
ssize_t terminal_write_some(const Terminal *terminal, const char *bytes, size_t length);
/* Blocks, so it is not for the event loop. Gives up after two seconds without progress. */
void terminal_write(const Terminal *terminal, const char *bytes, size_t length);
