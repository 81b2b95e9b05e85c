#include "wrapper/settings/value.h"

#include <ctype.h>

#include "base/text.h"
#include "wrapper/settings/scan.h"

#define SPACE " \t\r\n"

enum {
    RANDOM_CHANGES = 4,    /* between letters and digits, or to a capital that starts no word */
    RANDOM_MIXED_RUN = 12, /* with a digit, many capitals or few vowels */
    RANDOM_LOWER_RUN = 24,
};

bool value_looks_random(const char *word, size_t length)
{
    size_t changes = 0;
    for (size_t start = 0, end = 0; start < length; start = ++end) {
        size_t digits = 0;
        size_t capitals = 0;
        size_t vowels = 0;
        for (; end < length && is_one_of(word[end], ALPHANUMERIC); end++) {
            const unsigned char *at = (const unsigned char *)word + end;
            digits += isdigit(*at) != 0;
            capitals += isupper(*at) != 0;
            vowels += is_one_of((char)tolower(*at), "aeiou");
            const bool starts_word = islower(at[1]) && islower(at[2]);
            changes += end > start && (!isdigit(*at) != !isdigit(at[-1]) ||
                                       (isupper(*at) && islower(at[-1]) && !starts_word));
        }
        const size_t run = end - start;
        if ((run >= RANDOM_MIXED_RUN && (digits > 0 || 3 * capitals > run || 5 * vowels < run)) ||
            (run >= RANDOM_LOWER_RUN && capitals == 0))
            return true;
    }
    return changes >= RANDOM_CHANGES && length >= RANDOM_MIXED_RUN;
}

static bool mentions_secret(const char *word)
{
    static const char *const words[] = {"token",  "passw",   "secret",  "credential",
                                        "apikey", "api_key", "api-key", "authorization",
                                        "bearer", "pwd",     "_auth"};
    for (size_t i = 0; i < COUNT(words); i++)
        if (strcasestr(word, words[i]) != NULL)
            return true;
    return false;
}

/* HOST or HOST:PORT, where a user's name and the start of a password would not pass. */
static bool is_host(const char *start, size_t length)
{
    autofree char *authority = xstrndup(start, length);
    const char *bracket = *authority == '[' ? strchr(authority, ']') : NULL;
    const char *colon = strchr(bracket ? bracket : authority, ':');
    uint64_t port;
    return strchr(authority, '%') == NULL &&
           (colon == NULL || text_number(colon + 1, UINT16_MAX, &port));
}

/* What follows the user and password. People leave a / or # in a password unescaped. */
static const char *skip_user(const char *url)
{
    size_t length = strcspn(url, "/?#");
    const bool is_plain = is_host(url, length) && memchr(url, '.', length) != NULL &&
                          (memchr(url, ':', length) == NULL || strchr(url, '@') == NULL ||
                           strchr(strrchr(url, '@'), '.') == NULL);
    const char *last = strrchr(url, '@');
    if (last == NULL || (is_plain && memchr(url, '@', length) == NULL))
        return url;
    if (memchr(url, '@', length) == NULL)
        return last[-1] == '/' && is_host(url, length) ? url : last + 1;
    while (url[length - 1] != '@')
        length--;
    return skip_user(url + length);
}

/* The host stays, so that a private package is not looked for in a public registry instead. */
static void add_path(Buffer *out, const char *path)
{
    static const char *const before_token[] = {"auth", "priv", "token", "key"};
    for (bool is_token = false; *path == '/';) {
        if (text_starts(path, "/t/") && path[3] != '\0') { /* conda's /t/TOKEN */
            path += 3 + strcspn(path + 3, "/");
            continue;
        }
        autofree char *name = xstrndup(path + 1, strcspn(path + 1, "/"));
        const bool is_azure_project = text_starts(path + 1 + strlen(name), "/_packaging/");
        is_token = is_token || strpbrk(name, "=:") != NULL ||
                   (!is_azure_project && value_looks_random(name, strlen(name)));
        buffer_printf(out, "/%s", is_token && *name ? WITHHELD : name);
        is_token = TEXT_AMONG(name, before_token);
        path += 1 + strlen(name);
    }
}

/* `url` is what follows the scheme. Go lists several with , or | between them. */
static bool add_url(Buffer *out, const char *url)
{
    const char *host = text_starts(url, "git@") && !strchr(url + 4, '@') ? url : skip_user(url);
    const size_t length = strcspn(host, "/?#,|");
    const size_t end = strcspn(host, ",|");
    autofree char *path = xstrndup(host + length, strcspn(host + length, "?#,|"));
    buffer_append(out, host, length);
    add_path(out, path);
    static const char *const fallbacks[] = {"", "direct", "off"};
    if (host[end] != '\0' && !TEXT_AMONG(host + end + 1, fallbacks))
        return false;
    buffer_add(out, host + end);
    return is_host(host, length);
}

/* Without a scheme, the host starts the word: it may not be missing, or look like a comment. */
static bool add_address(Buffer *out, const char *word)
{
    const size_t start = out->length;
    return add_url(out, word) && out->length > start &&
           (out->data[start] == *word || is_one_of(out->data[start], ALPHANUMERIC "[$"));
}

static bool add_plain(Buffer *out, const char *word, bool is_address)
{
    const bool is_path = is_one_of(*word, "/~");
    const char *at = *word != '\0' ? strchr(word + 1, '@') : NULL;
    const char *colon = strchr(word, ':');
    if (at != NULL && !is_path && (is_address || (colon != NULL && colon < at)))
        return is_address && add_address(out, word);
    if (is_address && !is_path && strchr(word, '/') != NULL && strpbrk(word, ",|*") == NULL)
        return add_address(out, word);
    buffer_add(out, word);
    if ((is_path && strpbrk(word, "=@") == NULL) || text_equal(word, "cargo:token"))
        return true;
    const bool is_option = *word == '-' || strpbrk(word, "=:") != NULL;
    if ((is_option && mentions_secret(word)) ||
        (is_address && strpbrk(word, ",|") == NULL && !is_host(word, strlen(word))))
        return false;
    for (size_t length; *word != '\0'; word += length + (word[length] != '\0')) {
        length = strcspn(word, ",|");
        if (value_looks_random(word, length))
            return false;
    }
    return true;
}

/* Where the next scheme starts, or else the end of `text`. */
static size_t find_scheme(const char *text)
{
    const char *at = strstr(text, "://");
    if (at == NULL)
        return strlen(text);
    while (at > text && is_one_of(at[-1], ALPHANUMERIC "+"))
        at--;
    return (size_t)(at - text);
}

static bool add_word(Buffer *out, const char *word, bool is_address)
{
    autofree char *plain = xstrndup(word, find_scheme(word));
    if (!add_plain(out, plain, is_address && word[strlen(plain)] == '\0'))
        return false;
    for (word += strlen(plain); *word != '\0';) {
        const char *rest = strstr(word, "://") + strlen("://");
        autofree char *url = xstrndup(rest, find_scheme(rest));
        /* A second URL in the first one's query or password cannot be told from a secret. */
        const bool is_last = rest[strlen(url)] == '\0';
        if (value_looks_random(word, (size_t)(rest - word)) ||
            (!is_last && (*url == '\0' || !is_one_of(url[strlen(url) - 1], ",|/"))))
            return false;
        buffer_append(out, word, (size_t)(rest - word));
        if (!add_url(out, url))
            return false;
        word = rest + strlen(url);
    }
    return true;
}

/* One or several in PEM, whose line ends may be written as \n. */
static bool is_certificate(const char *value)
{
    while (text_starts(value, PEM_BEGIN)) {
        value += strlen(PEM_BEGIN);
        value += strspn(value, ALPHANUMERIC "+/=\\" SPACE);
        if (!text_starts(value, PEM_END))
            return false;
        value += strlen(PEM_END);
        value += strspn(value, "\\rn" SPACE);
        if (*value == '\0')
            return true;
    }
    return false;
}

static char *clean_once(const char *value, bool is_address)
{
    if (strstr(value, "PRIVATE KEY") != NULL)
        return NULL;
    if (is_certificate(value))
        return xstrdup(value);
    autobuffer out = {0};
    while (*value != '\0') {
        autofree char *word = xstrndup(value, strcspn(value, SPACE));
        if (!add_word(&out, word, is_address))
            return NULL;
        value += strlen(word);
        buffer_append(&out, value, strspn(value, SPACE));
        value += strspn(value, SPACE);
    }
    return buffer_finish(&out);
}

/* What is left can read differently: without its path, an address is a word, and may be a token. */
char *value_clean(const char *value, bool is_address)
{
    autofree char *clean = clean_once(value, is_address);
    autofree char *again = clean ? clean_once(clean, is_address) : NULL;
    return again != NULL && text_equal(again, clean) ? steal(&clean) : NULL;
}
