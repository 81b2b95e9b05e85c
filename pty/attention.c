#include "pty/attention.h"

#include "base/buffer.h"
#include "base/text.h"

enum {
    MAX_TEXT_BYTES = 200
};

static bool has_titles(const List *environment)
{
    const char *type = list_value(environment, "TERM");
    return type != NULL && !text_equal(type, "dumb") && !text_equal(type, "linux");
}

/* Some terminals know both kinds of notification, and would show two. */
static bool prefers_777(const List *environment)
{
    return list_value(environment, "VTE_VERSION") != NULL ||
           list_value(environment, "KONSOLE_VERSION") != NULL ||
           text_starts(list_value(environment, "TERM"), "rxvt");
}

char *attention_begin(const List *environment, const char *text, bool notifies)
{
    autofree char *start = xstrndup(text, strnlen(text, MAX_TEXT_BYTES));
    autofree char *safe = text_escape(start);
    Buffer bytes = {0};
    buffer_add(&bytes, notifies ? "\a" : "");
    if (has_titles(environment))
        buffer_printf(&bytes, "\033[22;0t\033]0;[sandbox] %s\a", safe);
    if (has_titles(environment) && notifies)
        buffer_printf(&bytes, "\033]%s%s\a",
                      prefers_777(environment) ? "777;notify;scopeshelf;" : "9;scopeshelf: ", safe);
    return buffer_finish(&bytes);
}

const char *attention_end(const List *environment)
{
    return has_titles(environment) ? "\033[23;0t" : "";
}
