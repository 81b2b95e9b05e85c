#include "wrapper/gate/upstream_proxy.h"

#include <event2/http.h>
#include <strings.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/gate/http.h"

enum {
    PLAIN,
    TUNNEL,
    EXCEPTIONS
};

static const char *const names[][2] = {
    [PLAIN] = {"http_proxy", "HTTP_PROXY"},
    [TUNNEL] = {"https_proxy", "HTTPS_PROXY"},
    [EXCEPTIONS] = {"no_proxy", "NO_PROXY"},
};

bool proxy_parse(const char *url, Proxy *proxy)
{
    static const char scheme[] = "http://";
    if (strncasecmp(url, scheme, strlen(scheme)) == 0)
        url += strlen(scheme);
    else if (strstr(url, "://") != NULL)
        return false;

    const char *at = strrchr(url, '@');
    const char *start = at ? at + 1 : url;
    autofree char *authority = xstrndup(start, strcspn(start, "/"));
    if (!target_parse(authority, &proxy->target) || proxy->target.wildcard)
        return false;
    if (proxy->target.port == 0)
        proxy->target.port = 80;
    if (at != NULL) {
        autofree char *encoded = xasprintf("%.*s%s", (int)(at - url), url,
                                           memchr(url, ':', (size_t)(at - url)) ? "" : ":");
        autofree char *decoded = evhttp_uridecode(encoded, 0, NULL);
        proxy->credentials = basic_credentials(decoded);
    }
    return true;
}

bool upstream_proxies_use(const char *variable)
{
    autofree char *name = assignment_name(variable);
    return TEXT_AMONG(name, names[PLAIN]) || TEXT_AMONG(name, names[TUNNEL]) ||
           TEXT_AMONG(name, names[EXCEPTIONS]);
}

/* The spelling in which a variable is set, or NULL. */
static const char *find(const List *environment, size_t which)
{
    for (size_t i = 0; i < COUNT(names[which]); i++) {
        const char *value = list_value(environment, names[which][i]);
        if (value != NULL && *value != '\0')
            return names[which][i];
    }
    return NULL;
}

static bool read_proxy(const List *environment, size_t which, size_t other, Proxy *proxy,
                       Error *error)
{
    const char *name =
        find(environment, which) ? find(environment, which) : find(environment, other);
    if (name == NULL || proxy_parse(list_value(environment, name), proxy))
        return true;
    fail(error, _("the network filter cannot go through the proxy in %s"), name);
    return advise(error, "%s",
                  _("It takes the form http://HOST:PORT or http://USER:PASSWORD@HOST:PORT"));
}

bool upstream_proxies_read(const List *environment, UpstreamProxies *upstream, Error *error)
{
    const char *exceptions = find(environment, EXCEPTIONS);
    upstream->exceptions =
        list_split(exceptions ? list_value(environment, exceptions) : "", ", \t");
    return read_proxy(environment, PLAIN, TUNNEL, &upstream->plain, error) &&
           read_proxy(environment, TUNNEL, PLAIN, &upstream->tunnel, error);
}

bool proxy_exception_matches(const char *exception, const Target *target)
{
    const char *slash = strchr(exception, '/');
    const char *start = exception + strspn(exception, "*.");
    autofree char *text = xstrndup(start, strcspn(start, "/"));
    Target rule;
    if (!target_parse(text, &rule))
        return text_equal(exception, "*");
    if (slash != NULL) {
        const unsigned unused = address_ipv4(&rule.address) ? 96 : 0;
        uint64_t bits;
        return rule.is_address && target->is_address &&
               text_number(slash + 1, 128 - unused, &bits) &&
               address_within(&target->address, &rule.address, unused + (unsigned)bits);
    }
    const bool same = target_includes_name(&rule, target);
    rule.wildcard = !rule.is_address;
    return (same || target_includes_name(&rule, target)) &&
           (rule.port == 0 || rule.port == target->port);
}

const Proxy *upstream_proxy_choose(const UpstreamProxies *upstream, const Target *target,
                                   bool tunnel)
{
    const Proxy *proxy = tunnel ? &upstream->tunnel : &upstream->plain;
    if (proxy->target.port == 0 ||
        (target->is_address && address_reach(&target->address) == REACH_LOCAL))
        return NULL;
    EACH(exception, &upstream->exceptions)
        if (proxy_exception_matches(*exception, target))
            return NULL;
    return proxy;
}

void upstream_proxies_free(UpstreamProxies *upstream)
{
    free(upstream->plain.credentials);
    free(upstream->tunnel.credentials);
    list_free(&upstream->exceptions);
}
