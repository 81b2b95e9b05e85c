#include "pty/modes.h"

/* DEC private modes, numbered as in xterm's ctlseqs. The three alternate screens come first. */
static const struct {
    unsigned number;
    bool on_by_default;
} private_modes[] = {
    {1049, false}, {1047, false}, {47, false},

    {1, false},  /* application cursor keys */
    {5, false},  /* reverse video */
    {6, false},  /* origin mode */
    {69, false}, /* side margins */
    {7, true},   /* wrapping */
    {25, true},  /* visible cursor */
    {9, false},  /* mouse reports, up to 1003, and then their encodings */
    {1000, false}, {1001, false}, {1002, false}, {1003, false},
    {1005, false}, {1006, false}, {1015, false}, {1016, false},

    {1004, false}, /* focus reports */
    {2004, false}, /* bracketed paste */
    {2026, false}, /* synchronized output */
    {2031, false}, /* colour scheme reports */
    {2048, false}, /* resize reports */
};

/* Bits that stand for rows of private_modes. */
#define ALTERNATE_SCREENS 0x07U
#define ORIGIN_MODE 0x20U

enum {
    SAVE_TITLE = 22,
    RESTORE_TITLE = 23
};

typedef enum {
    KEYPAD,
    CHARSET,
    INSERT,
    REGION,
    CURSOR,
    OTHER_KEYS,
    KEY_FLAGS
} Setting;

static const char *const resets[] = {
    [KEYPAD] = "\033>",
    [CHARSET] = "\033(B",
    [INSERT] = "\033[4l",
    [REGION] = "\0337\033[r\0338", /* resetting the margins moves the cursor */
    [CURSOR] = "\033[0 q",
    [OTHER_KEYS] = "\033[>4m",
    [KEY_FLAGS] = "\033[=0u",
};

static void set_bit(uint32_t *bits, size_t index, bool on)
{
    *bits = on ? *bits | 1U << index : *bits & ~(1U << index);
}

bool modes_on_alternate_screen(const Modes *modes)
{
    return (modes->flipped & ALTERNATE_SCREENS) != 0;
}

static void set_private_mode(Modes *modes, unsigned number, bool on)
{
    for (size_t i = 0; i < COUNT(private_modes); i++) {
        if (private_modes[i].number != number)
            continue;
        if (1U << i & ALTERNATE_SCREENS)
            modes->flipped &= ~ALTERNATE_SCREENS;
        set_bit(&modes->flipped, i, on != private_modes[i].on_by_default);
    }
}

static void follow_keyboard(Modes *modes, const Control *control)
{
    unsigned *depth = &modes->keyboard_depth[modes_on_alternate_screen(modes)];
    if (control->marker == '>' && *depth < UINT16_MAX)
        ++*depth;
    else if (control->marker == '<')
        *depth -= MIN(MAX(control->arguments[0], 1), *depth);
    else if (control->marker == '=' && *depth == 0)
        set_bit(&modes->changed, KEY_FLAGS, control->arguments[0] != 0);
}

static bool follow_title(Modes *modes, const Control *control)
{
    if (control->arguments[0] == SAVE_TITLE && modes->title_depth < UINT16_MAX)
        modes->title_depth++;
    if (control->arguments[0] != RESTORE_TITLE)
        return true;
    if (modes->title_depth == 0)
        return false;
    modes->title_depth--;
    return true;
}

bool modes_follow(Modes *modes, const Control *control)
{
    const char final = control->final;
    const unsigned first = control->arguments[0];
    const bool plain = control->marker == 0 && control->intermediate == 0;
    const bool switches = final == 'h' || final == 'l';

    if (final == 'm' && plain) {
        modes->styled = first != 0 || control->count > 1;
    } else if (final == 'm' && control->marker == '>' && first == 4) {
        set_bit(&modes->changed, OTHER_KEYS, control->arguments[1] != 0);
    } else if (switches && control->marker == '?') {
        for (size_t i = 0; i < control->count; i++)
            set_private_mode(modes, control->arguments[i], final == 'h');
    } else if (switches && plain && first == 4) {
        set_bit(&modes->changed, INSERT, final == 'h');
    } else if (final == 'r' && plain) {
        set_bit(&modes->changed, REGION, first != 0 || control->count > 1);
    } else if (final == 'q' && control->intermediate == ' ') {
        set_bit(&modes->changed, CURSOR, first != 0);
    } else if (final == 'u') {
        follow_keyboard(modes, control);
    }
    return final != 't' || !plain || follow_title(modes, control);
}

void modes_follow_escape(Modes *modes, const Control *escape)
{
    if (escape->intermediate == '(')
        set_bit(&modes->changed, CHARSET, escape->final != 'B');
    else if (escape->intermediate == 0 && (escape->final == '=' || escape->final == '>'))
        set_bit(&modes->changed, KEYPAD, escape->final == '=');
    else if (escape->intermediate == 0 && escape->final == 'c')
        *modes = (Modes){0};
}

static void pop_keyboard(unsigned depth, Buffer *sequences)
{
    if (depth > 0)
        buffer_printf(sequences, "\033[<%uu", depth);
}

static bool uses_key_flags(const Modes *modes)
{
    return modes->keyboard_depth[0] + modes->keyboard_depth[1] > 0 ||
           modes->changed & 1U << KEY_FLAGS;
}

/* Sets each private mode whose bit is in `selected` to its default, or to the opposite. */
static void switch_private_modes(uint32_t selected, bool to_default, Buffer *sequences)
{
    for (size_t i = 0; i < COUNT(private_modes); i++)
        if (selected & 1U << i)
            buffer_printf(sequences, "\033[?%u%c", private_modes[i].number,
                          private_modes[i].on_by_default == to_default ? 'h' : 'l');
}

void modes_suspend(const Modes *modes, Buffer *sequences)
{
    switch_private_modes(modes->flipped & ~ALTERNATE_SCREENS, true, sequences);
    buffer_add(sequences, "\033[4l\033[?7l\033[?25l\033[?2004h");
    buffer_add(sequences, uses_key_flags(modes) ? "\033[>0u" : "");
}

void modes_resume(const Modes *modes, Buffer *sequences)
{
    buffer_add(sequences, uses_key_flags(modes) ? "\033[<u" : "");
    buffer_add(sequences, modes_on_alternate_screen(modes) ? "" : "\033[?1049l");
    buffer_add(sequences, "\033[?25h\033[?2004l");
    /* Setting origin mode would move the cursor. The saved cursor or the replay restores it. */
    switch_private_modes(modes->flipped & ~(ALTERNATE_SCREENS | ORIGIN_MODE), false, sequences);
    buffer_add(sequences, modes->changed & 1U << INSERT ? "\033[4h" : "");
}

void modes_undo(const Modes *modes, Buffer *sequences)
{
    if (modes_on_alternate_screen(modes))
        pop_keyboard(modes->keyboard_depth[1], sequences);
    switch_private_modes(modes->flipped, true, sequences);
    pop_keyboard(modes->keyboard_depth[0], sequences);
    if (modes->styled)
        buffer_add(sequences, "\033[0m");
    for (unsigned i = 0; i < MIN(modes->title_depth, 16); i++)
        buffer_add(sequences, "\033[23;0t");
    for (size_t i = 0; i < COUNT(resets); i++)
        if (modes->changed & 1U << i)
            buffer_add(sequences, resets[i]);
}
