#include "pty/modes.h"

#include <string.h>

enum {
    BEL = 0x07,
    CAN = 0x18,
    SUB = 0x1a,
    ESC = 0x1b,
    LARGEST_ARGUMENT = 65535
};

/* DEC private modes, numbered as in xterm's ctlseqs. The three alternate screens come first. */
static const struct {
    unsigned number;
    bool on_by_default;
} private_modes[] = {
    {1049, false}, {1047, false}, {47, false},

    {1, false}, /* application cursor keys */
    {5, false}, /* reverse video */
    {7, true},  /* wrapping */
    {25, true}, /* visible cursor */
    {9, false}, /* mouse reports */
    {1000, false}, {1001, false}, {1002, false}, {1003, false}, {1005, false}, /* mouse encodings */
    {1006, false}, {1015, false}, {1016, false}, {1004, false},                /* focus reports */
    {2004, false},                                                             /* bracketed paste */
    {2026, false}, /* synchronized output */
    {2031, false}, /* colour scheme reports */
    {2048, false}, /* resize reports */
};

enum {
    ALTERNATE_SCREENS = 0x7
};

typedef enum {
    STYLE,
    KEYPAD,
    CHARSET,
    INSERT,
    REGION,
    CURSOR,
    OTHER_KEYS,
    KEY_FLAGS
} Setting;

static const char *const resets[] = {
    [STYLE] = "\033[0m",           [KEYPAD] = "\033>",
    [CHARSET] = "\033(B",          [INSERT] = "\033[4l",
    [REGION] = "\0337\033[r\0338", /* resetting the margins moves the cursor */
    [CURSOR] = "\033[0 q",         [OTHER_KEYS] = "\033[>4m",
    [KEY_FLAGS] = "\033[=0u",
};

static void set_bit(uint32_t *bits, size_t index, bool on)
{
    *bits = on ? *bits | 1U << index : *bits & ~(1U << index);
}

static bool on_alternate_screen(const Modes *modes)
{
    return (modes->flipped & ALTERNATE_SCREENS) != 0;
}

static void set_private_mode(Modes *modes, unsigned number, bool on)
{
    for (size_t i = 0; i < COUNT(private_modes); i++) {
        if (private_modes[i].number != number)
            continue;
        if (1U << i & ALTERNATE_SCREENS)
            modes->flipped &= ~(uint32_t)ALTERNATE_SCREENS;
        set_bit(&modes->flipped, i, on != private_modes[i].on_by_default);
    }
}

static void follow_keyboard(Modes *modes)
{
    unsigned *depth = &modes->keyboard_depth[on_alternate_screen(modes)];
    const unsigned count = modes->arguments[0] > 0 ? modes->arguments[0] : 1;
    if (modes->marker == '>' && *depth < LARGEST_ARGUMENT)
        ++*depth;
    else if (modes->marker == '<')
        *depth -= count < *depth ? count : *depth;
    else if (modes->marker == '=' && *depth == 0)
        set_bit(&modes->changed, KEY_FLAGS, modes->arguments[0] != 0);
}

static void finish_control(Modes *modes, char final)
{
    const unsigned first = modes->arguments[0];
    const bool plain = modes->marker == 0 && modes->intermediate == 0;
    const bool switches = final == 'h' || final == 'l';

    if (final == 'm' && plain) {
        set_bit(&modes->changed, STYLE, first != 0 || modes->argument > 0);
    } else if (final == 'm' && modes->marker == '>' && first == 4) {
        set_bit(&modes->changed, OTHER_KEYS, modes->arguments[1] != 0);
    } else if (switches && modes->marker == '?') {
        for (size_t i = 0; i <= modes->argument; i++)
            set_private_mode(modes, modes->arguments[i], final == 'h');
    } else if (switches && plain && first == 4) {
        set_bit(&modes->changed, INSERT, final == 'h');
    } else if (final == 'r' && plain) {
        set_bit(&modes->changed, REGION, first != 0 || modes->argument > 0);
    } else if (final == 'q' && modes->intermediate == ' ') {
        set_bit(&modes->changed, CURSOR, first != 0);
    } else if (final == 'u') {
        follow_keyboard(modes);
    }
}

static void scan_control(Modes *modes, unsigned char byte)
{
    unsigned *argument = &modes->arguments[modes->argument];
    if (byte >= '0' && byte <= '9') {
        if (*argument <= LARGEST_ARGUMENT)
            *argument = *argument * 10 + (byte - '0');
    } else if (byte >= '@' && byte <= '~') {
        finish_control(modes, (char)byte);
        modes->state = SCAN_TEXT;
    } else if (byte == ';' || byte == ':') {
        if (modes->argument + 1 < MODES_ARGUMENTS)
            modes->arguments[++modes->argument] = 0;
    } else if (byte >= '<' && byte <= '?') {
        modes->marker = (char)byte;
    } else if (byte >= ' ' && byte <= '/') {
        modes->intermediate = (char)byte;
    }
}

static void scan_escape(Modes *modes, unsigned char byte)
{
    if (byte < ' ')
        return;
    if (byte <= '/') {
        modes->intermediate = (char)byte;
        return;
    }
    modes->state = SCAN_TEXT;
    if (modes->intermediate != 0) {
        if (modes->intermediate == '(')
            set_bit(&modes->changed, CHARSET, byte != 'B');
    } else if (byte == '[') {
        modes->state = SCAN_CONTROL;
    } else if (strchr("]P_^X", byte) != NULL) {
        modes->state = SCAN_STRING;
    } else if (byte == '=' || byte == '>') {
        set_bit(&modes->changed, KEYPAD, byte == '=');
    } else if (byte == 'c') {
        *modes = (Modes){0};
    }
}

/* Nearly every sequence is a colour. Gives the last byte of a whole one at `escape`, or NULL. */
static const char *skip_style(Modes *modes, const char *escape, const char *end)
{
    if (end - escape < 3 || escape[1] != '[')
        return NULL;
    bool resets_all = true;
    const char *next = escape + 2;
    for (; next + 1 < end && *next >= '0' && *next <= ';'; next++)
        resets_all &= *next == '0';
    if (*next != 'm')
        return NULL;
    set_bit(&modes->changed, STYLE, !resets_all);
    return next;
}

void modes_scan(Modes *modes, const char *bytes, size_t length)
{
    const char *end = bytes + length;
    for (const char *next = bytes; next < end; next++) {
        if (modes->state == SCAN_TEXT) {
            if ((next = memchr(next, ESC, (size_t)(end - next))) == NULL)
                return;
            const char *last = skip_style(modes, next, end);
            if (last != NULL) {
                next = last;
                continue;
            }
        }
        const unsigned char byte = (unsigned char)*next;
        if (byte == ESC) {
            modes->state = SCAN_ESCAPE;
            modes->marker = modes->intermediate = 0;
            modes->argument = modes->arguments[0] = modes->arguments[1] = 0;
        } else if (byte == CAN || byte == SUB || (byte == BEL && modes->state == SCAN_STRING)) {
            modes->state = SCAN_TEXT;
        } else if (modes->state == SCAN_CONTROL) {
            scan_control(modes, byte);
        } else if (modes->state == SCAN_ESCAPE) {
            scan_escape(modes, byte);
        }
    }
}

static void pop_keyboard(unsigned depth, Buffer *sequences)
{
    if (depth > 0)
        buffer_printf(sequences, "\033[<%uu", depth);
}

void modes_undo(const Modes *modes, Buffer *sequences)
{
    /* CAN abandons an unfinished sequence, which would otherwise swallow the next prompt. */
    if (modes->state != SCAN_TEXT)
        buffer_add(sequences, "\030\033\\");
    if (on_alternate_screen(modes))
        pop_keyboard(modes->keyboard_depth[1], sequences);
    for (size_t i = 0; i < COUNT(private_modes); i++)
        if (modes->flipped & 1U << i)
            buffer_printf(sequences, "\033[?%u%c", private_modes[i].number,
                          private_modes[i].on_by_default ? 'h' : 'l');
    pop_keyboard(modes->keyboard_depth[0], sequences);
    for (size_t i = 0; i < COUNT(resets); i++)
        if (modes->changed & 1U << i)
            buffer_add(sequences, resets[i]);
}
