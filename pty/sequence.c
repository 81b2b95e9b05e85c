#include "pty/sequence.h"

#include <ctype.h>
#include <event2/http.h>
#include <strings.h>

#include "base/list.h"
#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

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

/* An argument has 16 bits: terminals wrap or clamp a larger one, each in its own way. */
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
        if (*argument > UINT16_MAX || (*bytes > '9' && ++control->count > CONTROL_MAX_ARGUMENTS))
            return false;
    }
    if (bytes < end && *bytes <= '/')
        control->intermediate = *bytes++;
    return bytes == end;
}

Hazard escape_hazard(const EscapeOptions *options, const Control *escape)
{
    if (options->only_drawing && escape->intermediate == 0 &&
        strchr("78DEHMNOno", escape->final) == NULL)
        return HAZARD_REPORT;
    /* These leave UTF-8, or ask for 8-bit replies. */
    if (escape->intermediate == '%' || (escape->intermediate == ' ' && escape->final == 'G'))
        return HAZARD_GRAMMAR;
    /* rxvt answers ESC G with a line that a shell would run. */
    return escape->intermediate == 0 && escape->final == 'G' ? HAZARD_REPORT : HAZARD_NONE;
}

static const struct {
    unsigned number;
    char safe_final; /* whether setting (h) or resetting (l) the mode is safe */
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
                control->final != private_modes[j].safe_final)
                return private_modes[j].hazard;
    return HAZARD_NONE;
}

static Hazard unless_enabled(const EscapeOptions *options, Hazard hazard)
{
    return hazard == HAZARD_CLIPBOARD && options->clipboard ? HAZARD_NONE : hazard;
}

static bool only_draws(const Control *control)
{
    const unsigned first = control->arguments[0];
    if (control->marker == '?')
        return strchr("hl", control->final) != NULL && control->count == 1 &&
               (first == 6 || first == 7 || first == 69);
    return control->marker == 0 && control->intermediate == 0 &&
           strchr("@ABCDEFGHIJKLMPSTXZ`abdefghlmrsu", control->final) != NULL;
}

Hazard control_hazard(const EscapeOptions *options, const Control *control)
{
    if (options->only_drawing)
        return only_draws(control) ? HAZARD_NONE : HAZARD_REPORT;
    if (control->final == 'i')
        return HAZARD_PRINTING;
    /* DECSCL can select a conformance level that has 8-bit replies. */
    if (control->final == 'p' && control->intermediate == '"' && control->arguments[0] != 61 &&
        control->arguments[1] != 1)
        return HAZARD_GRAMMAR;
    /* DECRQCRA reads what was on the screen: the checksum of one cell is its character. */
    if (control->final == 'y' && control->intermediate == '*')
        return HAZARD_REPORT;
    for (size_t i = 0; control->final == 't' && control->intermediate == 0 && i < control->count;
         i++)
        if ((control->arguments[i] == 20 || control->arguments[i] == 21) &&
            (i == 0 || control->arguments[0] != 8))
            return HAZARD_REPORT;
    if (control->marker == '?' && (control->final == 'h' || control->final == 'l'))
        return unless_enabled(options, judge_private_modes(control));
    return HAZARD_NONE;
}

static bool consists_of(const char *text, const char *characters)
{
    return text[strspn(text, characters)] == '\0';
}

/* A terminal may repeat a query in its reply, so none may hold a character that a shell acts on. */
static bool is_colour(const char *text)
{
    return consists_of(text, DIGITS LETTERS ";:/#?.,-_ ");
}

static bool is_empty(const char *text)
{
    return *text == '\0';
}

static bool is_hexadecimal(const char *text)
{
    return consists_of(text, DIGITS "abcdefABCDEF;");
}

static bool is_known_setting(const char *text)
{
    static const char *const settings[] = {"m",   "r",   "s",  "t",  " q",
                                           "\"p", "\"q", "$|", "*|", ">4m"};
    return TEXT_AMONG(text, settings);
}

/* Undoes the percent-encoding of a URL. NULL for an encoded NUL. */
static char *decode_path(const char *text)
{
    size_t length;
    autofree char *path = evhttp_uridecode(text, 0, &length);
    return path != NULL && strlen(path) == length ? steal(&path) : NULL;
}

/*
 * The terminal opens its next tab, unsandboxed, in the folder that OSC 7 names, and a prompt there
 * runs git. Any folder but the starting one could hold a planted repository. Apple's Terminal also
 * looks up the host name, which would leak data through DNS.
 */
static bool is_starting_folder(const EscapeOptions *options, const char *text)
{
    const bool is_url = text_starts(text, "file://");
    if (!is_url && !text_starts(text, "kitty-shell-cwd://"))
        return false;
    const char *authority = strstr(text, "://") + strlen("://");
    autofree char *host = xstrndup(authority, strcspn(authority, "/"));
    const char *written = authority + strlen(host);
    autofree char *decoded = is_url ? decode_path(written) : xstrdup(written);
    autofree char *path =
        decoded ? text_before(decoded, decoded[0] && decoded[1] ? "/" : "") : NULL;
    return (*host == '\0' || text_equal(host, "localhost") ||
            text_equal(host, options->hostname)) &&
           path != NULL && text_equal(path, options->folder);
}

/* ConEmu has numbered commands in OSC 9, of which 4 shows progress and others run programs. */
static bool is_notification(const char *text)
{
    const size_t digits = strspn(text, DIGITS);
    return digits == 0 || (text[digits] != ';' && text[digits] != '\0') || text_starts(text, "4;");
}

static bool is_bare_prompt_mark(const char *text)
{
    return *text >= 'A' && *text <= 'D' && consists_of(text + 1, DIGITS ";");
}

/*
 * Whether each setting before `end` that starts with `name` equals `wanted`. With `required`, there
 * must be such a setting.
 */
static bool settings_agree(const char *text, const char *separator, const char *end,
                           const char *name, const char *wanted, bool required)
{
    autofree char *header = xstrndup(text, strcspn(text, end));
    autolist settings = list_split(header, separator);
    bool found = false;
    EACH(setting, &settings) {
        if (strncasecmp(*setting, name, strlen(name)) == 0 && !text_equal(*setting, wanted))
            return false;
        found |= text_equal(*setting, wanted);
    }
    return (found || !required) && strchr(header, ' ') == NULL;
}

/* In kitty's graphics, any medium but t=d is a file or shared memory to read and maybe delete. */
static bool is_direct_image(const char *text)
{
    return settings_agree(text, ",", ";", "t=", "t=d", false) &&
           strcspn(text, ";") <= strspn(text, DIGITS LETTERS "=,-");
}

/* Without inline=1, iTerm2 saves the file in Downloads. */
static bool is_inline_image(const char *text)
{
    return settings_agree(text, ";", ":", "inline", "inline=1", true) &&
           strlen(text + strcspn(text, ":")) <= 1;
}

/* The first row that a string starts with gives its hazard, unless `is_safe` accepts the rest. */
static const struct {
    const char *start;
    Hazard hazard;
    bool (*is_safe)(const char *rest);
} strings[] = {
    {"]0;", HAZARD_NONE, NULL}, /* titles */
    {"]1;", HAZARD_NONE, NULL},
    {"]2;", HAZARD_NONE, NULL},
    {"k", HAZARD_NONE, NULL},
    {"]8;", HAZARD_NONE, NULL}, /* hyperlinks */
    {"]9;", HAZARD_REMOTE_CONTROL, is_notification},
    {"]99;", HAZARD_NONE, NULL},
    {"]777;notify;", HAZARD_NONE, NULL},
    {"]22;", HAZARD_UNKNOWN, is_colour}, /* the pointer's shape */
    {"]66;", HAZARD_NONE, NULL},         /* sized text */
    {"]133;", HAZARD_NONE, NULL},        /* prompt marks */
    {"]633;", HAZARD_REMOTE_CONTROL, is_bare_prompt_mark},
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
           is_colour(string + 1);
}

static size_t sixel_header_length(const char *string)
{
    const size_t length = 1 + strspn(string + 1, DIGITS ";");
    return *string == 'P' && string[length] == 'q' ? length + 1 : 0;
}

/* OSC 52 reads if its data is a question mark. What follows the header can only be base64. */
static bool only_copies(const char *string)
{
    if (!text_starts(string, "]52;"))
        return text_starts(string, "]1337;Copy=");
    const char *end = string + 4 + strspn(string + 4, "cpqs01234567");
    return *end == ';' && (isalnum((unsigned char)end[1]) || strchr("+/", end[1]) != NULL);
}

Hazard string_hazard(const EscapeOptions *options, const char *string)
{
    if (options->only_drawing)
        return text_starts(string, "]8;") || text_starts(string, "]66;") ||
                       sixel_header_length(string) > 0
                   ? HAZARD_NONE
                   : HAZARD_REPORT;
    if (text_starts(string, "]7;"))
        return is_starting_folder(options, string + 3) ? HAZARD_NONE : HAZARD_REMOTE_CONTROL;
    if (options->copying && only_copies(string))
        return HAZARD_NONE;
    for (size_t i = 0; i < COUNT(strings); i++)
        if (text_starts(string, strings[i].start))
            return strings[i].is_safe && strings[i].is_safe(string + strlen(strings[i].start))
                       ? HAZARD_NONE
                       : unless_enabled(options, strings[i].hazard);
    return sets_colours(string) || sixel_header_length(string) > 0 ? HAZARD_NONE : HAZARD_UNKNOWN;
}

bool string_header_is_complete(const char *string, size_t length)
{
    static const struct {
        const char *start;
        char end;
    } headers[] = {{"_G", ';'}, {"]1337;File=", ':'}, {"]1337;FilePart", '='}, {"]5522", ';'}};
    const char last = string[length - 1];
    for (size_t i = 0; i < COUNT(headers); i++)
        if (last == headers[i].end && text_starts(string, headers[i].start))
            return true;
    if (text_starts(string, "]52;"))
        return length > 5 && string[length - 2] == ';';
    return last == 'q' && sixel_header_length(string) == length;
}

bool string_accepts(const char *string, unsigned char byte, bool is_data)
{
    /* Some terminals read data, DCS and APC bytewise, and take part of a character for C1. */
    if (byte >= 0x80)
        return !is_data && (*string == ']' || *string == 'k');
    /* After these headers only base64 may follow: some terminals would read more settings. */
    if (is_data && (*string == '_' || text_starts(string, "]1337") || text_starts(string, "]52;")))
        return isalnum(byte) || strchr("+/=\r\n", byte) != NULL;
    return byte >= ' ' || (is_data && (byte == '\r' || byte == '\n'));
}

size_t string_title_offset(const char *string)
{
    if (*string == ']' && string[1] >= '0' && string[1] <= '2' && string[2] == ';')
        return 3;
    return *string == 'k';
}
