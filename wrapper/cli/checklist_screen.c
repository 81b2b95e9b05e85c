#include "wrapper/cli/checklist_screen.h"

#include <sys/ioctl.h>
#include <sys/select.h>
#include <termios.h>

#include "banner/page.h"
#include "base/clock.h"
#include "base/text.h"
#include "pty/keys.h"

enum {
    QUIET = 500,         /* milliseconds without a key before the list takes any */
    ESCAPE_TIMEOUT = 50, /* milliseconds */
    PAGE = 10,
    WHOLE_LIST = 1 << 20
};

/* The alternate screen, no cursor, and marks around pasted text, which answers nothing. */
#define ENTER_SCREEN "\033[?1049h\033[?25l\033[?2004h"
#define LEAVE_SCREEN "\033[?2004l\033[?25h\033[?1049l"

static const struct {
    const char *bytes;
    long steps;
} motions[] = {{"\033[A", -1},          {"\033OA", -1},           {"\033[B", 1},
               {"\033OB", 1},           {"\033[5~", -PAGE},       {"\033[6~", PAGE},
               {"\033[H", -WHOLE_LIST}, {"\033[1~", -WHOLE_LIST}, {"\033OH", -WHOLE_LIST},
               {"\033[F", WHOLE_LIST},  {"\033[4~", WHOLE_LIST},  {"\033OF", WHOLE_LIST}};

static const int signals[] = {SIGWINCH, SIGCONT, SIGINT, SIGQUIT, SIGTERM, SIGHUP};
static volatile sig_atomic_t ending_signal;

typedef enum {
    OUTCOME_OPEN,
    OUTCOME_ACCEPTED,
    OUTCOME_SKIPPED
} Outcome;

typedef struct {
    Checklist *list;
    void (*on_choice)(void *context, Checklist *list);
    void *context;
    struct termios modes; /* as they were */
    sigset_t mask;        /* likewise */
    struct sigaction actions[COUNT(signals)];
    Keys keys;
    int64_t deaf_until;
    bool fits;
} Screen;

static void on_signal(int number)
{
    if (number != SIGWINCH && number != SIGCONT)
        ending_signal = number;
}

/* Input is still translated as usual, because what is typed after Enter belongs to the shell. */
static bool open_screen(Screen *screen)
{
    if (tcgetattr(STDIN_FILENO, &screen->modes) != 0)
        return false;
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT(signals); i++) {
        sigaddset(&blocked, signals[i]);
        sigaction(signals[i], NULL, &screen->actions[i]);
        if (screen->actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = on_signal}, NULL);
    }
    sigprocmask(SIG_BLOCK, &blocked, &screen->mask);
    struct termios modes = screen->modes;
    modes.c_lflag &= ~(tcflag_t)(ICANON | ECHO | IEXTEN);
    modes.c_cc[VMIN] = 1;
    modes.c_cc[VTIME] = 0;
    modes.c_cc[VSUSP] = _POSIX_VDISABLE;
    tcsetattr(STDIN_FILENO, TCSAFLUSH, &modes);
    fputs(ENTER_SCREEN, stderr);
    return true;
}

static void close_screen(const Screen *screen)
{
    fputs(LEAVE_SCREEN, stderr);
    tcsetattr(STDIN_FILENO, TCSANOW, &screen->modes);
    for (size_t i = 0; i < COUNT(signals); i++)
        sigaction(signals[i], &screen->actions[i], NULL);
    sigprocmask(SIG_SETMASK, &screen->mask, NULL);
    if (ending_signal != 0)
        raise(ending_signal);
}

static void draw(Screen *screen)
{
    struct winsize size = {0};
    const bool is_known =
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0;
    autofree char *bytes = checklist_render(
        screen->list, is_known ? (CardSize){size.ws_row, size.ws_col} : (CardSize){24, 80},
        page_for(stderr).colour, &screen->fits);
    fputs(bytes, stderr);
}

/* Enter on another exclusive item chooses it. If that brings items to tick, they are shown first.
 */
static Outcome choose(Screen *screen, bool by_enter)
{
    Checklist *list = screen->list;
    const CheckItem *item = &list->items[list->cursor];
    const bool is_new_choice = item->exclusive && !item->ticked;
    if (!by_enter || is_new_choice)
        checklist_toggle(list);
    if (is_new_choice)
        screen->on_choice(screen->context, list);
    return by_enter && (!is_new_choice || list->items[list->count - 1].exclusive) ? OUTCOME_ACCEPTED
                                                                                  : OUTCOME_OPEN;
}

/* Any other text shows that the user is typing for the shell, so their Enter must not count. */
static Outcome press(Screen *screen, Keystroke key)
{
    const char *bytes = screen->keys.bytes;
    if (key == KEYSTROKE_ESCAPE)
        return OUTCOME_SKIPPED;
    if (key == KEYSTROKE_PENDING || key == KEYSTROKE_REPLY)
        return OUTCOME_OPEN;
    if (screen->list->listening && screen->fits && !screen->keys.pasting) {
        if (key == KEYSTROKE_ENTER || text_equal(bytes, " "))
            return choose(screen, key == KEYSTROKE_ENTER);
        if (text_equal(bytes, "+") || text_equal(bytes, "-"))
            checklist_set_group(screen->list, *bytes == '+');
        for (size_t i = 0; i < COUNT(motions); i++)
            if (text_equal(bytes, motions[i].bytes))
                checklist_move(screen->list, motions[i].steps);
        if (strchr("+-\033", *bytes) != NULL)
            return OUTCOME_OPEN;
    }
    screen->deaf_until = clock_milliseconds() + QUIET;
    return OUTCOME_OPEN;
}

/* A negative time waits for a key or a signal. poll(2) fails on macOS's terminals. */
static int wait_for_key(const Screen *screen, int64_t milliseconds)
{
    fd_set set;
    FD_ZERO(&set);
    FD_SET(STDIN_FILENO, &set);
    const struct timespec timeout = {0, (long)milliseconds * 1000000};
    return pselect(STDIN_FILENO + 1, &set, NULL, NULL, milliseconds < 0 ? NULL : &timeout,
                   &screen->mask);
}

static Outcome step(Screen *screen)
{
    const int64_t deaf = screen->deaf_until - clock_milliseconds();
    const bool pending = keys_are_pending(&screen->keys);
    screen->list->listening = deaf <= 0;
    int ready = wait_for_key(screen, 0);
    if (ready == 0) {
        draw(screen);
        ready = wait_for_key(screen, pending ? ESCAPE_TIMEOUT : deaf > 0 ? deaf : -1);
    }
    if (ready < 0)
        return errno == EINTR && ending_signal == 0 ? OUTCOME_OPEN : OUTCOME_SKIPPED;
    if (ready == 0)
        return pending ? press(screen, keys_settle(&screen->keys)) : OUTCOME_OPEN;
    char byte;
    if (read(STDIN_FILENO, &byte, 1) != 1 || byte == (char)screen->modes.c_cc[VEOF])
        return OUTCOME_SKIPPED;
    return press(screen, keys_take(&screen->keys, (char)(byte == '\n' ? '\r' : byte)));
}

bool checklist_ask(Checklist *list, void (*on_choice)(void *context, Checklist *list),
                   void *context)
{
    Screen screen = {list, on_choice, context, .deaf_until = clock_milliseconds() + QUIET};
    if (!open_screen(&screen))
        return false;
    Outcome outcome = OUTCOME_OPEN;
    while (outcome == OUTCOME_OPEN)
        outcome = step(&screen);
    close_screen(&screen);
    return outcome == OUTCOME_ACCEPTED;
}
