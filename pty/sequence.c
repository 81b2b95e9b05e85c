#include "pty/sequence.h"

#include <ctype.h>
#include <strings.h>

#include "base/list.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Terminals wrap or clamp larger ones, each in its own way. */
enum {
    LARGEST_ARGUMENT = 65535
};

const char *const hazard_names[HAZARD_COUNT] = {
    [HAZARD_NONE] = "none",
    [HAZARD_CLIPBOARD] = "clipboard",
    [HAZARD_REMOTE_CONTROL] = "remote-control",
    [HAZARD_FILE] = "file",
    [HAZARD_PASSTHROUGH] = "passthrough",
    [HAZARD_REPORT] = "report",
    [HAZARD_PRINTING] = "printing",
    [HAZARD_GRAMMAR] = "grammar",
    [HAZARD_UNKNOWN] = "unknown",
};

bool control_parse(const char *bytes, size_t length, Control *control)
{
    const char *end = bytes + length - 1;
    *control = (Control){.final = *end, .count = 1};
    if (bytes < end && *bytes >= '<')
        control->marker = *bytes++;
    for (; bytes < end && *bytes >= '0' && *bytes <= ';'; bytes++) {
        unsigned *argument = &control->arguments[control->count - 1];
        if (*bytes <= '9')
            *argument = *argument * 10 + (unsigned)(*bytes - '0');
        if (*argument > LARGEST_ARGUMENT ||
            (*bytes > '9' && ++control->count > CONTROL_MAX_ARGUMENTS))
            return false;
    }
    if (bytes < end && *bytes <= '/')
        control->intermediate = *bytes++;
    return bytes == end;
}

Hazard judge_escape(const EscapeOptions *options, const Control *escape)
{
    if (options->only_drawing && escape->intermediate == 0 &&
        strchr("78DEHMNOno", escape->final) == NULL)
        return HAZARD_REPORT;
    /* Leaving UTF-8, or asking for 8-bit replies. */
    if (escape->intermediate == '%' || (escape->intermediate == ' ' && escape->final == 'G'))
        return HAZARD_GRAMMAR;
    /* rxvt answers it with a line that a shell would run. */
    return escape->intermediate == 0 && escape->final == 'G' ? HAZARD_REPORT : HAZARD_NONE;
}

static const struct {
    unsigned number;
    char harmless; /* the one final byte that is */
    Hazard hazard;
} private_modes[] = {
    {2, 'h', HAZARD_GRAMMAR},      /* VT52 */
    {38, 'l', HAZARD_GRAMMAR},     /* Tektronix */
    {46, 'l', HAZARD_FILE},        /* xterm's log file */
    {5522, 'l', HAZARD_CLIPBOARD}, /* kitty's paste events */
};

static Hazard judge_private_modes(const Control *control)
{
    for (size_t i = 0; i < control->count; i++)
        for (size_t j = 0; j < COUNT(private_modes); j++)
            if (control->arguments[i] == private_modes[j].number &&
                control->final != private_modes[j].harmless)
                return private_modes[j].hazard;
    return HAZARD_NONE;
}

static Hazard permit(const EscapeOptions *options, Hazard hazard)
{
    return hazard == HAZARD_CLIPBOARD && options->clipboard ? HAZARD_NONE : hazard;
}

static bool draws(const Control *control)
{
    const unsigned first = control->arguments[0];
    if (control->marker == '?')
        return strchr("hl", control->final) != NULL && control->count == 1 &&
               (first == 6 || first == 7 || first == 69);
    return control->marker == 0 && control->intermediate == 0 &&
           strchr("@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu", control->final) != NULL;
}

Hazard judge_control(const EscapeOptions *options, const Control *control)
{
    if (options->only_drawing)
        return draws(control) ? HAZARD_NONE : HAZARD_REPORT;
    if (control->final == 'i')
        return HAZARD_PRINTING;
    /* A conformance level that has 8-bit replies. */
    if (control->final == 'p' && control->intermediate == '"' && control->arguments[0] != 61 &&
        control->arguments[1] != 1)
        return HAZARD_GRAMMAR;
    /* A checksum of one cell is its character, so this reads what was on the screen before. */
    if (control->final == 'y' && control->intermediate == '*')
        return HAZARD_REPORT;
    for (size_t i = 0; control->final == 't' && control->intermediate == 0 && i < control->count;
         i++)
        if ((control->arguments[i] == 20 || control->arguments[i] == 21) &&
            (i == 0 || control->arguments[0] != 8))
            return HAZARD_REPORT;
    if (control->marker == '?' && (control->final == 'h' || control->final == 'l'))
        return permit(options, judge_private_modes(control));
    return HAZARD_NONE;
}

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* A terminal may repeat a query in its answer, so no query has a character that a shell acts on. */
static bool is_colour(const EscapeOptions *options, const char *text)
{
    (void)options;
    return consists_of(text, DIGITS LETTERS ";:/#?.,-_ ");
}

static bool is_empty(const EscapeOptions *options, const char *text)
{
    (void)options;
    return *text == '\0';
}

static bool is_hexadecimal(const EscapeOptions *options, const char *text)
{
    (void)options;
    return consists_of(text, DIGITS "abcdefABCDEF;");
}

static bool is_known_setting(const EscapeOptions *options, const char *text)
{
    (void)options;
    static const char *const settings[] = {"m",   "r",   "s",  "t",  " q",
                                           "\"p", "\"q", "$|", "*|", ">4m"};
    return TEXT_AMONG(text, settings);
}

/* Apple's Terminal looks another host's name up, which carries data out. */
static bool is_local_folder(const EscapeOptions *options, const char *text)
{
    const char *scheme_end = strstr(text, "://");
    if (!text_starts(text, "file://") && !text_starts(text, "kitty-shell-cwd://"))
        return false;
    autofree char *host = xstrndup(scheme_end + 3, strcspn(scheme_end + 3, "/"));
    return *host == '\0' || text_equal(host, "localhost") || text_equal(host, options->hostname);
}

/* ConEmu has numbered commands here, of which 4 shows progress and others run programs. */
static bool is_notification(const EscapeOptions *options, const char *text)
{
    (void)options;
    const size_t digits = strspn(text, DIGITS);
    return digits == 0 || (text[digits] != ';' && text[digits] != '\0') || text_starts(text, "4;");
}

static bool is_bare_mark(const EscapeOptions *options, const char *text)
{
    (void)options;
    return *text >= 'A' && *text <= 'D' && consists_of(text + 1, DIGITS ";");
}

/*
 * Whether each setting before `end` that starts with `name` is `wanted`; if `needed`, at
 * least one.
 */
static bool has_only(const char *text, const char *separator, const char *end, const char *name,
                     const char *wanted, bool needed)
{
    autofree char *head = xstrndup(text, strcspn(text, end));
    autolist settings = list_split(head, separator);
    bool found = false;
    EACH(setting, &settings) {
        if (strncasecmp(*setting, name, strlen(name)) == 0 && !text_equal(*setting, wanted))
            return false;
        found |= text_equal(*setting, wanted);
    }
    return (found || !needed) && strchr(head, ' ') == NULL;
}

/* Any other medium is a file or shared memory, which the terminal reads and may delete. */
static bool is_direct_image(const EscapeOptions *options, const char *text)
{
    (void)options;
    return has_only(text, ",", ";", "t=", "t=d", false) &&
           strcspn(text, ";") <= strspn(text, DIGITS LETTERS "=,-");
}

/* Without it, the file is saved in Downloads. */
static bool is_inline_image(const EscapeOptions *options, const char *text)
{
    (void)options;
    return has_only(text, ";", ":", "inline", "inline=1", true) &&
           strlen(text + strcspn(text, ":")) <= 1;
}

/* The first that the string starts with decides. A hazard holds unless `unless` says otherwise. */
static const struct {
    const char *start;
    Hazard hazard;
    bool (*unless)(const EscapeOptions *options, const char *rest);
} strings[] = {
    {"]0;", HAZARD_NONE, NULL}, /* titles */
    {"]1;", HAZARD_NONE, NULL},
    {"]2;", HAZARD_NONE, NULL},
    {"k", HAZARD_NONE, NULL},
    {"]7;", HAZARD_REMOTE_CONTROL, is_local_folder},
    {"]8;", HAZARD_NONE, NULL}, /* hyperlinks */
    {"]9;", HAZARD_REMOTE_CONTROL, is_notification},
    {"]99;", HAZARD_NONE, NULL},
    {"]777;notify;", HAZARD_NONE, NULL},
    {"]22;", HAZARD_UNKNOWN, is_colour}, /* the pointer's shape */
    {"]66;", HAZARD_NONE, NULL},         /* sized text */
    {"]133;", HAZARD_NONE, NULL},        /* prompt marks */
    {"]633;", HAZARD_REMOTE_CONTROL, is_bare_mark},
    {"]52;", HAZARD_CLIPBOARD, NULL},
    {"]5522;", HAZARD_CLIPBOARD, NULL},
    {"]1337;Copy=", HAZARD_CLIPBOARD, NULL},
    {"]1337;CopyToClipboard=", HAZARD_CLIPBOARD, NULL},
    {"]1337;EndCopy", HAZARD_CLIPBOARD, NULL},
    {"]1337;File=", HAZARD_FILE, is_inline_image},
    {"]1337;MultipartFile=", HAZARD_FILE, is_inline_image},
    {"]1337;FilePart=", HAZARD_NONE, NULL},
    {"]1337;FileEnd", HAZARD_NONE, NULL},
    {"]1337;ReportCellSize", HAZARD_NONE, NULL},
    {"]1337;", HAZARD_REMOTE_CONTROL, NULL},
    {"]5113;", HAZARD_FILE, NULL},
    {"_G", HAZARD_FILE, is_direct_image},
    {"P$q", HAZARD_REPORT, is_known_setting},
    {"P+q", HAZARD_REPORT, is_hexadecimal}, /* terminfo */
    {"P=1s", HAZARD_UNKNOWN, is_empty},     /* synchronized output */
    {"P=2s", HAZARD_UNKNOWN, is_empty},
    {"P@kitty", HAZARD_REMOTE_CONTROL, NULL},
    {"Ptmux;", HAZARD_PASSTHROUGH, NULL},
    {"P1000p", HAZARD_PASSTHROUGH, NULL},
};

static bool sets_colours(const char *string)
{
    const size_t digits = strspn(string + 1, DIGITS);
    const long number = *string == ']' && digits <= 3 ? strtol(string + 1, NULL, 10) % 100 : 0;
    return (number == 4 || number == 5 || (number >= 10 && number <= 19)) &&
           (digits < 3 || string[1] == '1') &&
           (string[1 + digits] == ';' || string[1 + digits] == '\0') && digits > 0 &&
           is_colour(NULL, string + 1);
}

static size_t sixel_head(const char *string)
{
    const size_t length = 1 + strspn(string + 1, DIGITS ";");
    return *string == 'P' && string[length] == 'q' ? length + 1 : 0;
}

Hazard judge_string(const EscapeOptions *options, const char *string)
{
    if (options->only_drawing)
        return text_starts(string, "]8;") || text_starts(string, "]66;") || sixel_head(string) > 0
                   ? HAZARD_NONE
                   : HAZARD_REPORT;
    for (size_t i = 0; i < COUNT(strings); i++)
        if (text_starts(string, strings[i].start))
            return strings[i].unless &&
                           strings[i].unless(options, string + strlen(strings[i].start))
                       ? HAZARD_NONE
                       : permit(options, strings[i].hazard);
    return sets_colours(string) || sixel_head(string) > 0 ? HAZARD_NONE : HAZARD_UNKNOWN;
}

bool string_has_head(const char *string, size_t length)
{
    static const struct {
        const char *start;
        char end;
    } heads[] = {
        {"_G", ';'}, {"]1337;File=", ':'}, {"]1337;FilePart", '='}, {"]52", ';'}, {"]5522", ';'}};
    const char last = string[length - 1];
    for (size_t i = 0; i < COUNT(heads); i++)
        if (last == heads[i].end && text_starts(string, heads[i].start))
            return true;
    return last == 'q' && sixel_head(string) == length;
}

bool string_takes(const char *string, unsigned char byte, bool is_data)
{
    /* Some terminals read these byte by byte, and take the second half of a character for C1. */
    if (byte >= 0x80)
        return !is_data && (*string == ']' || *string == 'k');
    /* Behind an image's head, some would read further settings. */
    if (is_data && (*string == '_' || text_starts(string, "]1337")))
        return isalnum(byte) || strchr("+/=\r\n", byte) != NULL;
    return byte >= ' ' || (is_data && (byte == '\r' || byte == '\n'));
}

size_t string_title(const char *string)
{
    if (*string == ']' && string[1] >= '0' && string[1] <= '2' && string[2] == ';')
        return 3;
    return *string == 'k';
}
