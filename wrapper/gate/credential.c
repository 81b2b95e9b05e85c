#include "wrapper/gate/credential.h"

#include <ctype.h>
#include <sodium.h>
#include <strings.h>

#include "base/text.h"
#include "wrapper/gate/http.h"
#include "wrapper/scope/secret.h"

#define BASIC "Basic "
#define NEVER_ESCAPED "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_."

enum {
    MIN_RUN_BYTES = 12,
    TELLING_BYTES = 3
};

/* A server may store or publish any other field, so names are listed and not matched. */
static const char *const authentication_fields[] = {
    "Authorization",  "X-Api-Key",     "Api-Key",         "ApiKey",
    "X-Goog-Api-Key", "Private-Token", "Job-Token",       "X-Auth-Token",
    "X-Access-Token", "X-Api-Token",   "X-Vault-Token",   "X-NuGet-ApiKey",
    "DD-API-KEY",     "X-Figma-Token", "X-JFrog-Art-Api", "Ocp-Apim-Subscription-Key"};

/* The digits of base64 that depend on `text` alone, if it follows `offset` other bytes. */
static char *encode_after(const char *text, size_t offset)
{
    autofree char *shifted = xasprintf("%*s%s", (int)offset, "", text);
    autofree char *encoded = base64_encode(shifted);
    const size_t first = (8 * offset + 5) / 6;
    return xstrndup(encoded + first, 8 * strlen(shifted) / 6 - first);
}

/* The runs of `key` between the characters that a URL, JSON or HTML would escape still count. */
static List forms_of(const char *text, const char *key)
{
    List forms = {0};
    list_add(&forms, text);
    for (size_t offset = 0; offset < 3; offset++)
        list_take(&forms, encode_after(text, offset));
    for (size_t at = 0, run; at < strlen(key); at += run + 1)
        if ((run = strspn(key + at, NEVER_ESCAPED)) >= MIN_RUN_BYTES && run < strlen(key))
            list_take(&forms, xstrndup(text + at, run));
    return forms;
}

bool credentials_add(Credentials *credentials, const char *text)
{
    autolist words = list_split(text, " ");
    Target host;
    if (words.count != 3 || !target_parse(words.items[0], &host) || host.wildcard ||
        strlen(words.items[1]) != strlen(words.items[2]) ||
        strlen(words.items[2]) < SECRET_MIN_BYTES)
        return false;
    host.port = host.port != 0 ? host.port : SECRET_USUAL_PORT;
    const char *key = words.items[2];
    PUSH(credentials, (Credential){host, forms_of(key, key), forms_of(words.items[1], key)});
    return true;
}

Credentials credentials_for(const Credentials *all, const Target *target)
{
    Credentials found = {0};
    EACH(credential, all)
        if (target_includes(&credential->host, target))
            PUSH(&found, *credential);
    return found;
}

/* NULL unless all of `word` is a placeholder. */
static const char *key_for(const Credentials *credentials, const char *word)
{
    EACH(credential, credentials)
        if (text_equal(word, credential->replacements.items[0]))
            return credential->forms.items[0];
    return NULL;
}

static char *put_into_basic(const Credentials *credentials, const char *encoded)
{
    autofree char *user = xcalloc(strlen(encoded) + 1, 1);
    size_t length;
    if (sodium_base642bin((unsigned char *)user, strlen(encoded), encoded, strlen(encoded), NULL,
                          &length, NULL, sodium_base64_VARIANT_ORIGINAL) != 0 ||
        strlen(user) != length || strchr(user, ':') == NULL)
        return NULL;
    char *password = strchr(user, ':');
    *password++ = '\0';
    const char *first = key_for(credentials, user);
    const char *second = key_for(credentials, password);
    autofree char *login = xasprintf("%s:%s", first ? first : user, second ? second : password);
    return first || second ? base64_encode(login) : NULL;
}

/* With a word of its own choice, a program could move the key to where a server cuts an echo off.
 */
static size_t scheme_length(const char *value)
{
    static const char *const schemes[] = {BASIC,      "Bearer ", "Token ", "ApiKey ",
                                          "Api-Key ", "Key ",    "Bot ",   "OAuth "};
    for (size_t i = 0; i < COUNT(schemes); i++)
        if (strncasecmp(value, schemes[i], strlen(schemes[i])) == 0)
            return strlen(schemes[i]);
    return 0;
}

/* The value is the placeholder, or a scheme and the placeholder. */
char *credentials_put_in(const Credentials *credentials, const char *field)
{
    const char *value = NULL;
    for (size_t i = 0; i < COUNT(authentication_fields) && value == NULL; i++)
        value = field_value(field, authentication_fields[i]);
    if (value == NULL)
        return NULL;
    const char *word = value + scheme_length(value);
    autofree char *real = strncasecmp(value, BASIC, strlen(BASIC)) == 0
                              ? put_into_basic(credentials, word)
                              : xstrdup(key_for(credentials, word));
    return real ? xasprintf("%.*s%s", (int)(word - field), field, real) : NULL;
}

bool credentials_have_placeholder_in(const Credentials *credentials, const char *text)
{
    EACH(credential, credentials)
        if (strstr(text, credential->replacements.items[0]) != NULL)
            return true;
    return false;
}

/*
 * Only the first bytes of the form are compared. Otherwise a program that has guesses echoed could
 * learn the key byte by byte, from whether they are held back.
 */
static size_t count_undecided(const char *form, const char *end, size_t length)
{
    const size_t limit = MIN(length, strlen(form) - 1);
    size_t undecided = 0;
    for (size_t tail = 1; tail <= limit && isgraph((unsigned char)*(end - tail)); tail++)
        if (memcmp(end - tail, form, MIN(tail, TELLING_BYTES)) == 0)
            undecided = tail;
    return undecided;
}

size_t credentials_count_undecided(const Credentials *credentials, const char *bytes, size_t length)
{
    size_t undecided = 0;
    EACH(credential, credentials) {
        EACH(form, &credential->forms) {
            const size_t own = count_undecided(*form, bytes + length, length);
            undecided = MAX(undecided, own);
        }
    }
    return undecided;
}

/* A run that was replaced too early would keep the whole key from matching once the rest has come.
 */
void credentials_take_out(const Credentials *credentials, char *bytes, size_t length,
                          size_t undecided)
{
    const char *end = bytes + length;
    EACH(credential, credentials) {
        for (size_t i = 0; i < credential->forms.count; i++) {
            const char *form = credential->forms.items[i];
            const size_t size = strlen(form);
            for (char *at = bytes;
                 (at = memmem(at, (size_t)(end - at), form, size)) && at < end - undecided;
                 at += size)
                memcpy(at, credential->replacements.items[i], size);
        }
    }
}
