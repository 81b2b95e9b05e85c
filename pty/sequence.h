/* Which escape sequences may reach the user's terminal. docs/terminal.md has the table. No I/O. */
#pragma once

#include "base/libc.h"

enum {
    CONTROL_MAX_ARGUMENTS = 32
};

/* A control sequence (CSI), or with no marker and no argument a plain escape sequence. */
typedef struct {
    char marker;       /* as in CSI ? */
    char intermediate; /* the last one */
    char final;
    size_t count; /* of arguments: at least one, and an omitted one is 0 */
    unsigned arguments[CONTROL_MAX_ARGUMENTS];
} Control;

/* Why something is dropped. */
typedef enum {
    HAZARD_NONE,
    HAZARD_CLIPBOARD,
    HAZARD_REMOTE_CONTROL,
    HAZARD_FILE,
    HAZARD_PASSTHROUGH,
    HAZARD_REPORT,
    HAZARD_PRINTING,
    HAZARD_GRAMMAR,
    HAZARD_UNKNOWN,
    HAZARD_COUNT
} Hazard;

extern const char *const hazard_names[HAZARD_COUNT];

typedef struct {
    bool clipboard;       /* may be set and read */
    const char *hostname; /* the only host name that a working folder may be reported with */
    const char *mark;     /* the prefix that every title gets */
    bool only_drawing;    /* for a replay: no query, bell or lasting setting */
    const char *folder;   /* real: the only working folder that may be reported */
    bool copying;         /* the clipboard may be set */
} EscapeOptions;

/* Parses what follows "ESC [", with the final byte. False if terminals could disagree on it. */
bool control_parse(const char *bytes, size_t length, Control *control);

Hazard escape_hazard(const EscapeOptions *options, const Control *escape);
Hazard control_hazard(const EscapeOptions *options, const Control *control);

/* A string is given as the byte after its ESC, and then its text: "]0;title". */
Hazard string_hazard(const EscapeOptions *options, const char *string);
/* Whether the string's last byte ends a header, after which data of any length may follow. */
bool string_header_is_complete(const char *string, size_t length);
/* Whether a character that starts with this byte may be added to the string, or to its data. */
bool string_accepts(const char *string, unsigned char byte, bool is_data);
/* Where a title's own text begins in the string, or 0 if it sets none. */
size_t string_title_offset(const char *string);

/* What the shims print before each prompt. It never reaches the terminal. */
#define STRING_PROMPT "]7741;"
