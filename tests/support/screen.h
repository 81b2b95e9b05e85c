/* A terminal window for the current test: a real PTY, with libvterm as the emulator. */
#pragma once

#include <sys/types.h>

#include "tests/support/world.h"

enum {
    WINDOW_ROWS = 40,
    WINDOW_COLUMNS = 100
};

#define MARK "[sandbox] "
#define LISTENING "Esc denies."
#define ESCAPE "\033"
#define OUTER_PROMPT "outer> "

typedef struct Window Window;

/* Runs a script as the window's session leader. */
Window *window_open(const char *script);
/* A window with an unsandboxed interactive bash in it, at its prompt. */
Window *window_open_outer(void);
/* Closes the master, as an emulator does, and gives the leader's status. */
int window_close(Window *window);
/* Waits for the leader to end by itself. The screen can still be read. */
int window_wait(Window *window);

void type(Window *window, const char *keys);
void resize(Window *window, int rows, int columns, int width, int height);
/* Waits until the screen shows the text. Lines end in "\n", without trailing blanks. */
void see(Window *window, const char *text);
/* Waits until screen() is no longer `before`. */
void see_change(Window *window, const char *before);
/* Waits until both windows agree in every cell, its colours and the cursor. */
void see_alike(Window *window, Window *other);
/* Waits until the text ends the line that the cursor is on. */
void see_prompt(Window *window, const char *text);
/* Types a line into a shell and waits until it has been carried out. */
void enter(Window *window, const char *line);
/* Waits until a card about `subject` takes keys, and types these. */
void answer_card(Window *window, const char *subject, const char *keys);

const char *screen(Window *window);
/* Every byte that the window has received. */
const char *transcript(const Window *window);
const char *title(const Window *window);
/* Whether mouse reports, the alternate screen or a hidden cursor are on. */
bool has_odd_modes(const Window *window);
/* Waits until the terminal is raw, or is not. */
void see_raw(Window *window, bool raw);
/* On Linux: fills the terminal, so that it takes no output until the window is read again. */
void stall(Window *window);
pid_t window_leader(const Window *window);
