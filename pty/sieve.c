#include "pty/sieve.h"

#include <string.h>

#include "base/text.h"

enum {
    ENQ = 0x05,
    BEL = 0x07,
    CAN = 0x18,
    SUB = 0x1a,
    ESC = 0x1b,
    DEL = 0x7f,
    C1_TERMINATOR = 0x9c,
    LAST_C1 = 0x9f
};

#define TERMINATOR "\033\\"

static void drop(const Sieve *sieve, Hazard hazard)
{
    if (sieve->on_drop != NULL)
        sieve->on_drop(sieve->context, hazard);
}

static void begin(Sieve *sieve, SieveState state)
{
    sieve->state = state;
    sieve->string_ending = false;
    sieve->length = 0;
}

static void hold(Sieve *sieve, const char *bytes, size_t length)
{
    memcpy(sieve->held + sieve->length, bytes, length);
    sieve->length += length;
    sieve->held[sieve->length] = '\0';
}

static void release(Sieve *sieve, Hazard hazard, Buffer *output)
{
    if (hazard != HAZARD_NONE) {
        drop(sieve, hazard);
        return;
    }
    buffer_add(output, "\033");
    buffer_append(output, sieve->held, sieve->length);
}

static void finish_string(Sieve *sieve, const char *terminator, Buffer *output)
{
    const SieveState state = sieve->state;
    const size_t title = string_title(sieve->held);
    sieve->state = SIEVE_TEXT;
    sieve->string_ending = false;
    if (state == SIEVE_DISCARD)
        return;
    if (state == SIEVE_STREAM) {
        buffer_add(output, terminator);
    } else if (text_equal(sieve->held, STRING_PROMPT)) {
        if (sieve->on_prompt != NULL)
            sieve->on_prompt(sieve->context);
    } else if (title > 0 && !text_starts(sieve->held + title, sieve->policy.mark)) {
        buffer_printf(output, "\033%.*s%s%s%s", (int)title, sieve->held, sieve->policy.mark,
                      sieve->held + title, terminator);
    } else {
        const Hazard hazard = judge_string(&sieve->policy, sieve->held);
        release(sieve, hazard, output);
        buffer_add(output, hazard == HAZARD_NONE ? terminator : "");
    }
}

static void abandon(Sieve *sieve, Buffer *output)
{
    if (sieve->state == SIEVE_STREAM)
        buffer_add(output, TERMINATOR);
    if (sieve->state == SIEVE_STRING) {
        const Hazard hazard = judge_string(&sieve->policy, sieve->held);
        drop(sieve, hazard != HAZARD_NONE ? hazard : HAZARD_GRAMMAR);
    }
    begin(sieve, SIEVE_TEXT);
}

/*
 * A terminal that ends a string sooner than we do, or does not know its kind, shows the rest as
 * text. So a string holds nothing but text.
 */
static void add_to_string(Sieve *sieve, const char *bytes, size_t length, Buffer *output)
{
    if (*bytes == '\0' ||
        !string_takes(sieve->held, (unsigned char)*bytes, sieve->state == SIEVE_STREAM))
        return;
    if (sieve->state == SIEVE_STREAM)
        buffer_append(output, bytes, length);
    if (sieve->state != SIEVE_STRING)
        return;
    hold(sieve, bytes, length);
    if (string_has_head(sieve->held, sieve->length)) {
        const Hazard hazard = judge_string(&sieve->policy, sieve->held);
        release(sieve, hazard, output);
        sieve->state = hazard == HAZARD_NONE ? SIEVE_STREAM : SIEVE_DISCARD;
    } else if (sieve->length > SIEVE_LONGEST_STRING) {
        abandon(sieve, output);
        sieve->state = SIEVE_DISCARD;
    }
}

static void take_in_escape(Sieve *sieve, char byte, Buffer *output)
{
    const bool first = sieve->length == 0;
    if (sieve->length < SIEVE_LONGEST_CONTROL)
        hold(sieve, &byte, 1);
    if (byte <= '/')
        return;
    if (first && byte == '[') {
        sieve->state = SIEVE_CONTROL;
    } else if (first && strchr("]P_^Xk", byte) != NULL) {
        sieve->state = SIEVE_STRING;
    } else {
        const Control escape = {.intermediate = (char)(first ? 0 : sieve->held[0]), .final = byte};
        const Hazard hazard =
            sieve->length > 3 ? HAZARD_GRAMMAR : judge_escape(&sieve->policy, &escape);
        /* A terminator that ends nothing is left from a string that was dropped. */
        if (!first || byte != '\\')
            release(sieve, hazard, output);
        if (hazard == HAZARD_NONE)
            modes_follow_escape(&sieve->modes, &escape);
        sieve->state = SIEVE_TEXT;
    }
}

static void take_in_control(Sieve *sieve, char byte, Buffer *output)
{
    if (sieve->length <= SIEVE_LONGEST_CONTROL)
        hold(sieve, &byte, 1);
    if (byte < '@')
        return;
    Control control;
    sieve->state = SIEVE_TEXT;
    if (sieve->length > SIEVE_LONGEST_CONTROL ||
        !control_parse(sieve->held + 1, sieve->length - 1, &control)) {
        drop(sieve, HAZARD_GRAMMAR);
        return;
    }
    const Hazard hazard = judge_control(&sieve->policy, &control);
    const bool was_alternate = modes_on_alternate_screen(&sieve->modes);
    if (hazard != HAZARD_NONE || modes_follow(&sieve->modes, &control))
        release(sieve, hazard, output);
    if (!was_alternate && modes_on_alternate_screen(&sieve->modes))
        sieve->screen_start = output->length;
}

static bool is_in_string(const Sieve *sieve)
{
    return sieve->state >= SIEVE_STRING;
}

static void take_ascii(Sieve *sieve, char byte, Buffer *output)
{
    if (sieve->string_ending && byte == '\\') {
        finish_string(sieve, TERMINATOR, output);
        return;
    }
    if (sieve->string_ending) {
        abandon(sieve, output);
        begin(sieve, SIEVE_ESCAPE);
    }

    if (byte == ESC && is_in_string(sieve))
        sieve->string_ending = true;
    else if (byte == ESC)
        begin(sieve, SIEVE_ESCAPE);
    else if ((byte == CAN || byte == SUB) && sieve->state != SIEVE_TEXT)
        abandon(sieve, output);
    else if (byte == BEL && is_in_string(sieve))
        finish_string(sieve, sieve->held[0] == ']' ? "\a" : TERMINATOR, output);
    else if (byte == DEL && sieve->state != SIEVE_TEXT)
        return;
    else if (is_in_string(sieve))
        add_to_string(sieve, &byte, 1, output);
    else if (byte == ENQ || (byte == BEL && sieve->policy.only_drawing))
        drop(sieve, HAZARD_REPORT);
    else if (sieve->state == SIEVE_TEXT || byte < ' ')
        buffer_append(output, &byte, 1);
    else if (sieve->state == SIEVE_ESCAPE)
        take_in_escape(sieve, byte, output);
    else
        take_in_control(sieve, byte, output);
}

/*
 * Bytes that are not UTF-8 pass one by one, for other character sets, unless they are C1
 * controls.
 */
static void take_foreign(Sieve *sieve, const char *bytes, size_t length, uint32_t character,
                         Buffer *output)
{
    if (sieve->string_ending || !is_in_string(sieve))
        abandon(sieve, output);
    if (character == C1_TERMINATOR && length > 1 && is_in_string(sieve))
        finish_string(sieve, TERMINATOR, output);
    else if (character <= LAST_C1 && !is_in_string(sieve))
        drop(sieve, HAZARD_GRAMMAR);
    else if (!is_in_string(sieve))
        buffer_append(output, bytes, length);
    else if (character > LAST_C1 && length > 1)
        add_to_string(sieve, bytes, length, output);
}

static void give_up_character(Sieve *sieve, Buffer *output)
{
    for (size_t i = 0; i < sieve->character_length; i++)
        take_foreign(sieve, &sieve->character[i], 1, (unsigned char)sieve->character[i], output);
    sieve->character_length = 0;
}

static void take(Sieve *sieve, char byte, Buffer *output)
{
    if ((byte & 0xc0) != 0x80)
        give_up_character(sieve, output);
    if ((byte & 0x80) == 0) {
        take_ascii(sieve, byte, output);
        return;
    }
    sieve->character[sieve->character_length++] = byte;
    sieve->character[sieve->character_length] = '\0';
    const unsigned char lead = (unsigned char)sieve->character[0];
    uint32_t character;
    if (text_decode(sieve->character, &character) > 0) {
        take_foreign(sieve, sieve->character, sieve->character_length, character, output);
        sieve->character_length = 0;
    } else if (lead < 0xc2 || lead > 0xf4 ||
               sieve->character_length == 2U + (lead >= 0xe0) + (lead >= 0xf0)) {
        give_up_character(sieve, output);
    }
}

/* Eight bytes at a time, as long as all of them are printable ASCII. */
static const char *skip_printable(const char *next, const char *end)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    for (uint64_t word; end - next >= 8; next += 8) {
        memcpy(&word, next, sizeof word);
        if (((word - ones * ' ') | word) & ones * 0x80)
            break;
    }
    while (next < end && (signed char)*next >= ' ')
        next++;
    return next;
}

/* Nearly all output is ASCII, line ends and colours. Gives the end of a run of those. */
static const char *skip_plain(Sieve *sieve, const char *next, const char *end)
{
    while ((next = skip_printable(next, end)) < end) {
        if (*next == '\n' || *next == '\r') {
            next++;
            continue;
        }
        if (*next != ESC || end - next < 3 || next[1] != '[')
            break;
        const char *final = next + 2;
        size_t digits = 0;
        bool resets = true;
        for (; final + 1 < end && final - next < CONTROL_MOST_ARGUMENTS && *final >= '0' &&
               *final <= ';' && digits < 4;
             final++) {
            digits = *final <= '9' ? digits + 1 : 0;
            resets &= *final == '0';
        }
        if (*final != 'm')
            break;
        sieve->modes.styled = !resets;
        next = final + 1;
    }
    return next;
}

void sieve_run(Sieve *sieve, const char *bytes, size_t length, Buffer *output)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *plain = bytes;
        if (sieve->character_length == 0 && sieve->state == SIEVE_TEXT)
            bytes = skip_plain(sieve, bytes, end);
        if (bytes > plain)
            buffer_append(output, plain, (size_t)(bytes - plain));
        if (bytes < end)
            take(sieve, *bytes++, output);
    }
}

bool sieve_is_streaming(const Sieve *sieve)
{
    return sieve->state == SIEVE_STREAM;
}

void sieve_interrupt(Sieve *sieve, Buffer *output)
{
    if (sieve->state != SIEVE_STREAM)
        return;
    buffer_add(output, "\030" TERMINATOR);
    sieve->state = SIEVE_DISCARD;
}
