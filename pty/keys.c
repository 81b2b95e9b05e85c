#include "pty/keys.h"

#include <event2/http.h>

#include "base/buffer.h"
#include "base/text.h"

enum {
    INTERRUPT = 0x03,
    ESC = 0x1b,
    MOUSE_REPORT_BYTES = 6
};

static Keystroke key_of(char byte)
{
    if (byte >= '1' && byte <= '9')
        return (Keystroke)(KEYSTROKE_ONE + byte - '1');
    if (byte == '\r')
        return KEYSTROKE_ENTER;
    return byte == INTERRUPT ? KEYSTROKE_ESCAPE : KEYSTROKE_OTHER;
}

static Keystroke finish_control(Keys *keys, char final)
{
    const char *body = keys->bytes + 2;
    keys->state = text_equal(keys->bytes, "\033[M") ? KEYS_MOUSE : KEYS_TEXT;
    if (text_equal(keys->bytes, PASTE_START) || text_equal(keys->bytes, PASTE_END))
        keys->pasting = text_equal(keys->bytes, PASTE_START);
    if (text_equal(body, "A") || text_equal(body, "B"))
        return final == 'A' ? KEYSTROKE_UP : KEYSTROKE_DOWN;
    return keys->bytes[1] == '[' && (strchr("Rcnty", final) != NULL || *body == '?')
               ? KEYSTROKE_REPLY
               : KEYSTROKE_OTHER;
}

static Keystroke take(Keys *keys, char byte)
{
    const bool ends_string =
        keys->state == KEYS_STRING && (byte == '\a' || (byte == '\\' && keys->after_escape));
    keys->after_escape = byte == ESC;
    if (keys->state == KEYS_TEXT || (byte == ESC && keys->state != KEYS_STRING))
        keys->length = 0;
    if (keys->length < KEYS_MAX_REPLY_BYTES)
        keys->bytes[keys->length++] = byte;
    keys->bytes[keys->length] = '\0';

    if (keys->state == KEYS_STRING) {
        keys->state = ends_string ? KEYS_TEXT : KEYS_STRING;
        return ends_string && keys->length < KEYS_MAX_REPLY_BYTES ? KEYSTROKE_REPLY
                                                                  : KEYSTROKE_PENDING;
    }
    if (byte == ESC) {
        keys->state = KEYS_ESCAPE;
    } else if (keys->state == KEYS_TEXT) {
        return key_of(byte);
    } else if (keys->state == KEYS_ESCAPE) {
        keys->state = byte == '[' || byte == 'O' ? KEYS_CONTROL : KEYS_TEXT;
        if (byte != '\0' && strchr("]P_^X", byte) != NULL && !keys->pasting)
            keys->state = KEYS_STRING;
    } else if (keys->state == KEYS_MOUSE) {
        keys->state = keys->length < MOUSE_REPORT_BYTES ? KEYS_MOUSE : KEYS_TEXT;
    } else if (byte >= '@') {
        return finish_control(keys, byte);
    }
    return KEYSTROKE_PENDING;
}

Keystroke keys_take(Keys *keys, char byte)
{
    const Keystroke key = take(keys, byte);
    return keys->pasting && key != KEYSTROKE_PENDING ? KEYSTROKE_OTHER : key;
}

/* An unfinished string was really a key with Alt. It times out, or it would swallow all input. */
bool keys_are_pending(const Keys *keys)
{
    return keys->state != KEYS_TEXT && !keys->pasting;
}

Keystroke keys_settle(Keys *keys)
{
    const Keystroke key = keys->state == KEYS_ESCAPE ? KEYSTROKE_ESCAPE : KEYSTROKE_OTHER;
    keys->state = KEYS_TEXT;
    return key;
}

static char *unquote(const char *text)
{
    autobuffer word = {0};
    char quote = '\0';
    for (; *text != '\0'; text++) {
        if ((*text == '\'' || *text == '"') &&
            (quote == '\0' ? word.length == 0 || text[-1] == '\'' : quote == *text)) {
            quote = (char)(quote == '\0' ? *text : '\0');
            continue;
        }
        text += *text == '\\' && quote != '\'' && text[1] != '\0';
        buffer_append(&word, text, 1);
    }
    return buffer_finish(&word);
}

char *keys_pasted_path(const char *bytes, size_t length)
{
    if (length < strlen("/a/b") || length > PATH_MAX)
        return NULL;
    autofree char *whole = xstrndup(bytes, length);
    const bool bracketed =
        text_starts(whole, PASTE_START) && text_ends(whole + strlen(PASTE_START), PASTE_END);
    char *text = whole + (bracketed ? strlen(PASTE_START) : 0);
    size_t end = strlen(text) - (bracketed ? strlen(PASTE_END) : 0);
    while (end > 0 &&
           (text[end - 1] == ' ' || (bracketed && strchr("\r\n", text[end - 1]) != NULL)))
        end--;
    text[end] = '\0';
    for (const char *c = text; *c != '\0'; c++)
        if ((unsigned char)*c < ' ')
            return NULL;

    autofree char *path = text_starts(text, "file:///")
                              ? evhttp_uridecode(text + strlen("file://"), 0, NULL)
                              : unquote(text);
    return *path == '/' ? steal(&path) : NULL;
}
