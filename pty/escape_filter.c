#include "pty/escape_filter.h"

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

static void drop(const EscapeFilter *filter, Hazard hazard)
{
    if (filter->on_drop != NULL)
        filter->on_drop(filter->context, hazard);
}

static void enter_state(EscapeFilter *filter, EscapeState state)
{
    filter->state = state;
    filter->after_string_escape = false;
    filter->length = 0;
}

static void hold(EscapeFilter *filter, const char *bytes, size_t length)
{
    memcpy(filter->held + filter->length, bytes, length);
    filter->length += length;
    filter->held[filter->length] = '\0';
}

static void pass_or_drop(EscapeFilter *filter, Hazard hazard, Buffer *output)
{
    if (hazard != HAZARD_NONE) {
        drop(filter, hazard);
        return;
    }
    buffer_add(output, "\033");
    buffer_append(output, filter->held, filter->length);
}

static void finish_string(EscapeFilter *filter, const char *terminator, Buffer *output)
{
    const EscapeState state = filter->state;
    const size_t title = string_title_offset(filter->held);
    filter->state = IN_TEXT;
    filter->after_string_escape = false;
    if (state == IN_DROPPED_STRING)
        return;
    if (state == IN_PASSED_STRING) {
        buffer_add(output, terminator);
    } else if (text_starts(filter->held, STRING_PROMPT)) {
        filter->command_failed = strtol(filter->held + strlen(STRING_PROMPT), NULL, 10) != 0;
        if (filter->on_prompt != NULL)
            filter->on_prompt(filter->context);
    } else if (title > 0 && !text_starts(filter->held + title, filter->options.mark)) {
        buffer_printf(output, "\033%.*s%s%s%s", (int)title, filter->held, filter->options.mark,
                      filter->held + title, terminator);
    } else {
        const Hazard hazard = string_hazard(&filter->options, filter->held);
        pass_or_drop(filter, hazard, output);
        buffer_add(output, hazard == HAZARD_NONE ? terminator : "");
    }
}

static void cancel_sequence(EscapeFilter *filter, Buffer *output)
{
    if (filter->state == IN_PASSED_STRING)
        buffer_add(output, TERMINATOR);
    if (filter->state == IN_HELD_STRING) {
        const Hazard hazard = string_hazard(&filter->options, filter->held);
        drop(filter, hazard != HAZARD_NONE ? hazard : HAZARD_GRAMMAR);
    }
    enter_state(filter, IN_TEXT);
}

/*
 * A string may hold only printable text, because a terminal that ends it sooner than we do, or does
 * not know its kind, treats the rest as ordinary output.
 */
static void add_to_string(EscapeFilter *filter, const char *bytes, size_t length, Buffer *output)
{
    if (*bytes == '\0' ||
        !string_accepts(filter->held, (unsigned char)*bytes, filter->state == IN_PASSED_STRING))
        return;
    if (filter->state == IN_PASSED_STRING)
        buffer_append(output, bytes, length);
    if (filter->state != IN_HELD_STRING)
        return;
    hold(filter, bytes, length);
    if (string_header_is_complete(filter->held, filter->length)) {
        const Hazard hazard = string_hazard(&filter->options, filter->held);
        pass_or_drop(filter, hazard, output);
        filter->state = hazard == HAZARD_NONE ? IN_PASSED_STRING : IN_DROPPED_STRING;
    } else if (filter->length > ESCAPE_MAX_STRING_BYTES) {
        cancel_sequence(filter, output);
        filter->state = IN_DROPPED_STRING;
    }
}

static void take_in_escape(EscapeFilter *filter, char byte, Buffer *output)
{
    const bool first = filter->length == 0;
    if (filter->length < ESCAPE_MAX_CONTROL_BYTES)
        hold(filter, &byte, 1);
    if (byte <= '/')
        return;
    if (first && byte == '[') {
        filter->state = IN_CONTROL;
    } else if (first && strchr("]P_^Xk", byte) != NULL) {
        filter->state = IN_HELD_STRING;
    } else {
        const Control escape = {.intermediate = (char)(first ? 0 : filter->held[0]), .final = byte};
        const Hazard hazard =
            filter->length > 3 ? HAZARD_GRAMMAR : escape_hazard(&filter->options, &escape);
        /* A string terminator outside a string is left over from one that was dropped. */
        if (!first || byte != '\\')
            pass_or_drop(filter, hazard, output);
        if (hazard == HAZARD_NONE)
            modes_follow_escape(&filter->modes, &escape);
        filter->state = IN_TEXT;
    }
}

static void take_in_control(EscapeFilter *filter, char byte, Buffer *output)
{
    if (filter->length <= ESCAPE_MAX_CONTROL_BYTES)
        hold(filter, &byte, 1);
    if (byte < '@')
        return;
    Control control;
    filter->state = IN_TEXT;
    if (filter->length > ESCAPE_MAX_CONTROL_BYTES ||
        !control_parse(filter->held + 1, filter->length - 1, &control)) {
        drop(filter, HAZARD_GRAMMAR);
        return;
    }
    const Hazard hazard = control_hazard(&filter->options, &control);
    const bool was_alternate = modes_on_alternate_screen(&filter->modes);
    if (hazard != HAZARD_NONE || modes_follow(&filter->modes, &control))
        pass_or_drop(filter, hazard, output);
    if (!was_alternate && modes_on_alternate_screen(&filter->modes))
        filter->screen_start = output->length;
}

static bool is_in_string(const EscapeFilter *filter)
{
    return filter->state == IN_HELD_STRING || filter->state == IN_PASSED_STRING ||
           filter->state == IN_DROPPED_STRING;
}

static void take_ascii(EscapeFilter *filter, char byte, Buffer *output)
{
    if (filter->after_string_escape && byte == '\\') {
        finish_string(filter, TERMINATOR, output);
        return;
    }
    if (filter->after_string_escape) {
        cancel_sequence(filter, output);
        enter_state(filter, IN_ESCAPE);
    }

    if (byte == ESC && is_in_string(filter))
        filter->after_string_escape = true;
    else if (byte == ESC)
        enter_state(filter, IN_ESCAPE);
    else if ((byte == CAN || byte == SUB) && filter->state != IN_TEXT)
        cancel_sequence(filter, output);
    else if (byte == BEL && is_in_string(filter))
        finish_string(filter, filter->held[0] == ']' ? "\a" : TERMINATOR, output);
    else if (byte == DEL && filter->state != IN_TEXT)
        return;
    else if (is_in_string(filter))
        add_to_string(filter, &byte, 1, output);
    else if (byte == ENQ || (byte == BEL && filter->options.only_drawing))
        drop(filter, HAZARD_REPORT);
    else if (filter->state == IN_TEXT || byte < ' ')
        buffer_append(output, &byte, 1);
    else if (filter->state == IN_ESCAPE)
        take_in_escape(filter, byte, output);
    else
        take_in_control(filter, byte, output);
}

/* Bytes that are not UTF-8 pass singly, for other character sets, except for C1 controls. */
static void take_non_ascii(EscapeFilter *filter, const char *bytes, size_t length,
                           uint32_t character, Buffer *output)
{
    if (filter->after_string_escape || !is_in_string(filter))
        cancel_sequence(filter, output);
    if (character == C1_TERMINATOR && length > 1 && is_in_string(filter))
        finish_string(filter, TERMINATOR, output);
    else if (character <= LAST_C1 && !is_in_string(filter))
        drop(filter, HAZARD_GRAMMAR);
    else if (!is_in_string(filter))
        buffer_append(output, bytes, length);
    else if (character > LAST_C1 && length > 1)
        add_to_string(filter, bytes, length, output);
}

static void flush_partial_character(EscapeFilter *filter, Buffer *output)
{
    for (size_t i = 0; i < filter->character_length; i++)
        take_non_ascii(filter, &filter->character[i], 1, (unsigned char)filter->character[i],
                       output);
    filter->character_length = 0;
}

static void take(EscapeFilter *filter, char byte, Buffer *output)
{
    if ((byte & 0xc0) != 0x80)
        flush_partial_character(filter, output);
    if ((byte & 0x80) == 0) {
        take_ascii(filter, byte, output);
        return;
    }
    filter->character[filter->character_length++] = byte;
    filter->character[filter->character_length] = '\0';
    const unsigned char lead = (unsigned char)filter->character[0];
    uint32_t character;
    if (text_decode(filter->character, &character) > 0) {
        take_non_ascii(filter, filter->character, filter->character_length, character, output);
        filter->character_length = 0;
    } else if (lead < 0xc2 || lead > 0xf4 ||
               filter->character_length == 2U + (lead >= 0xe0) + (lead >= 0xf0)) {
        flush_partial_character(filter, output);
    }
}

/* Skips printable ASCII, eight bytes at a time where it can. */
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

/* The fast path: skips ASCII, line ends and colours, which are nearly all output. */
static const char *skip_plain(EscapeFilter *filter, const char *next, const char *end)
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
        for (; final + 1 < end && final - next < CONTROL_MAX_ARGUMENTS && *final >= '0' &&
               *final <= ';' && digits < 4;
             final++) {
            digits = *final <= '9' ? digits + 1 : 0;
            resets &= *final == '0';
        }
        if (*final != 'm')
            break;
        filter->modes.styled = !resets;
        next = final + 1;
    }
    return next;
}

void escape_filter_run(EscapeFilter *filter, const char *bytes, size_t length, Buffer *output)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *plain = bytes;
        if (filter->character_length == 0 && filter->state == IN_TEXT)
            bytes = skip_plain(filter, bytes, end);
        if (bytes > plain)
            buffer_append(output, plain, (size_t)(bytes - plain));
        if (bytes < end)
            take(filter, *bytes++, output);
    }
}

bool escape_filter_is_streaming(const EscapeFilter *filter)
{
    return filter->state == IN_PASSED_STRING;
}

void escape_filter_interrupt(EscapeFilter *filter, Buffer *output)
{
    if (filter->state != IN_PASSED_STRING)
        return;
    buffer_add(output, "\030" TERMINATOR);
    filter->state = IN_DROPPED_STRING;
}
