#include "wrapper/scope/secret.h"

#include "banner/catalogue.h"
#include "base/text.h"

#define GOOGLE_PREFIX "AIza"

enum {
    MAX_PREFIX_BYTES = 16,
    MIN_HIDDEN_BYTES = 12
};

static const char *const causes[SECRET_FAULT_COUNT] = {
    [SECRET_REJECTED] = N_(
        "a program has rejected the certificate with which scopeshelf puts your key in. Make it trust the file in $SSL_CERT_FILE, or start without --secret"),
    [SECRET_UNVERIFIED] = N_(
        "the server could not be verified, so it gets no key. If you trust its authority, name that in SSL_CERT_FILE outside"),
    [SECRET_OTHER_HOST] = N_("a request on this connection names another host, and was refused"),
    [SECRET_BAD_REQUEST] = N_("a request is not well-formed HTTP/1.1, and was refused"),
    [SECRET_BAD_RESPONSE] = N_("a reply is not well-formed or too large, and was withheld"),
    [SECRET_COMPRESSED] = N_(
        "a reply was withheld, as it is compressed or in UTF-16, and so cannot be searched for your key"),
    [SECRET_MISPLACED] = N_(
        "a placeholder was sent unchanged, as the key is put only into an authentication header"),
};

const Secret *secrets_find(const Secrets *secrets, const char *name)
{
    EACH(secret, secrets)
        if (text_equal(secret->name, name))
            return secret;
    return NULL;
}

char *secret_hosts(const Secret *secret)
{
    autolist hosts = host_rules_format(&secret->hosts);
    return list_join(&hosts, ", ");
}

void secrets_free(Secrets *secrets)
{
    EACH(secret, secrets)
        free(secret->hosts.items);
    free(secrets->items);
    *secrets = (Secrets){0};
}

/* Short words such as "sk-ant-api03-" or "github_pat_", which random characters rarely form. */
static size_t prefix_length(const char *value)
{
    size_t length = text_starts(value, GOOGLE_PREFIX) ? strlen(GOOGLE_PREFIX) : 0;
    for (;;) {
        const size_t letters = strspn(value + length, "abcdefghijklmnopqrstuvwxyz");
        const size_t end = length + letters + strspn(value + length + letters, "0123456789");
        if (letters == 0 || end >= MAX_PREFIX_BYTES || (value[end] != '-' && value[end] != '_') ||
            strlen(value + end) <= MIN_HIDDEN_BYTES)
            return length;
        length = end + 1;
    }
}

/* It is the same at every start, since agents ask before they use a key that is new to them. */
char *secret_placeholder(const char *name, const char *value)
{
    autofree char *filler = xasprintf("%08xscopeshelf", (uint32_t)text_hash(name));
    char *placeholder = xstrdup(value);
    const size_t kept = prefix_length(value);
    for (size_t i = kept; placeholder[i] != '\0'; i++)
        placeholder[i] = filler[(i - kept) % strlen(filler)];
    return placeholder;
}

char *secret_explain(SecretFault fault, const Target *host)
{
    const Target rule = target_as_rule(host);
    autofree char *name = target_format(&rule);
    return xasprintf("%s: %s", name, translate(causes[fault]));
}
