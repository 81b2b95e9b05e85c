#include "wrapper/scope/url.h"

#include <ctype.h>
#include <strings.h>

#include "base/alloc.h"
#include "base/text.h"

enum {
    FIRST_UNPRIVILEGED_PORT = 1024
};

static uint16_t find_callback(const char *text)
{
    static const char *const starts[] = {"http://localhost:", "http://127.0.0.1:", "http://[::1]:"};
    for (; *text != '\0'; text++) {
        for (size_t i = 0; i < COUNT(starts); i++) {
            const long port =
                text_starts(text, starts[i]) ? strtol(text + strlen(starts[i]), NULL, 10) : 0;
            if (port >= FIRST_UNPRIVILEGED_PORT && port <= UINT16_MAX)
                return (uint16_t)port;
        }
    }
    return 0;
}

static char *percent_decoded(const char *text)
{
    char *decoded = xstrdup(text);
    char *next = decoded;
    for (; *text != '\0'; text++) {
        const bool is_escape =
            *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
        *next++ = (char)(is_escape ? strtol((char[]){text[1], text[2], '\0'}, NULL, 16) : *text);
        text += is_escape ? 2 : 0;
    }
    *next = '\0';
    return decoded;
}

bool url_parse(const char *text, Url *url)
{
    const bool is_secure = strncasecmp(text, "https://", strlen("https://")) == 0;
    if (strlen(text) > URL_MAX_BYTES ||
        (!is_secure && strncasecmp(text, "http://", strlen("http://")) != 0))
        return false;
    /* Browsers take a backslash for a slash, and some openers pass the address through a shell. */
    for (const char *next = text; *next != '\0'; next++)
        if (*next <= ' ' || *next > '~' || strchr("\\\"`<>", *next) != NULL)
            return false;
    if (strstr(text, "$(") != NULL || strstr(text, "${") != NULL)
        return false;
    const char *start = strchr(text, ':') + strlen("://");
    autofree char *host = xstrndup(start, strcspn(start, "/?#"));
    if (strpbrk(host, "@%*") != NULL || !target_parse(host, &url->host))
        return false;
    if (url->host.port == 0)
        url->host.port = is_secure ? 443 : 80;
    autofree char *decoded = percent_decoded(text);
    url->callback = find_callback(decoded);
    return true;
}
