#include "wrapper/gate/proxy_endpoint.h"

#include <arpa/inet.h>
#include <event2/util.h>

#include "banner/catalogue.h"
#include "wrapper/gate/dial.h"

/* ALL_PROXY gets no socks5h:// address, because Python's httpx needs a plugin for one. */
static const char *const for_tls[] = {"https_proxy", "HTTPS_PROXY", "SCOPESHELF_GATE"};
static const char *const for_the_rest[] = {"http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"};

#define LOOPBACK_HOSTS "localhost,127.0.0.1,::1"

bool proxy_endpoint_open(ProxyEndpoint *endpoint, bool on_machine, Error *error)
{
    *endpoint = (ProxyEndpoint){GATE_OWN_ADDRESS, GATE_OWN_PORT, -1, NULL};
    if (!on_machine)
        return true;

    struct sockaddr_in bound = {0};
    endpoint->listener = socket_listen(machine_socket(AF_INET), loopback_addresses().items, 0);
    if (endpoint->listener < 0 ||
        getsockname(endpoint->listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) != 0)
        return fail(error, _("cannot start the network gate: %s"), translate_errno(errno));
    unsigned long long secret[2];
    evutil_secure_rng_get_bytes(secret, sizeof secret);
    endpoint->address = "127.0.0.1";
    endpoint->port = ntohs(bound.sin_port);
    endpoint->password = xasprintf("%016llx%016llx", secret[0], secret[1]);
    return true;
}

void proxy_endpoint_free(ProxyEndpoint *endpoint)
{
    if (endpoint->address != NULL)
        close_descriptor(&endpoint->listener);
    free(endpoint->password);
}

/* Where the proxy is the only way out, Java must be told to use it. */
static void announce_to_java(const ProxyEndpoint *endpoint, List *environment)
{
    const char *own = list_value(environment, "JAVA_TOOL_OPTIONS");
    autobuffer options = {0};
    /* Otherwise Java dials ::ffff:127.0.0.1, which Seatbelt does not take for the loopback. */
    buffer_printf(&options, "-Djava.net.preferIPv4Stack=true %s%s", own ? own : "", own ? " " : "");
    buffer_add(&options, "-Djdk.http.auth.tunneling.disabledSchemes=");
    for (int secure = 0; secure <= 1; secure++) {
        const char *scheme = secure ? "https" : "http";
        buffer_printf(&options,
                      " -D%s.proxyHost=%s -D%s.proxyPort=%u -D%s.proxyUser=" PROXY_USER
                      " -D%s.proxyPassword=%s",
                      scheme, endpoint->address, scheme, endpoint->port, scheme, scheme,
                      endpoint->password);
    }
    list_set(environment, "JAVA_TOOL_OPTIONS", options.data);
}

static bool excepts_secret(const char *exception, const Secrets *secrets)
{
    EACH(secret, secrets) {
        EACH(host, &secret->hosts) {
            Target target = host->target;
            target.port = target.port != 0 ? target.port : SECRET_USUAL_PORT;
            if (proxy_exception_matches(exception, &target))
                return true;
        }
    }
    return false;
}

/* On an open network the user's own exceptions stay. A key's host is never among them. */
static char *exceptions_for(const Scope *scope, const List *environment)
{
    autolist all = list_split(LOOPBACK_HOSTS, ",");
    const char *own = list_value(environment, "no_proxy");
    own = own ? own : list_value(environment, "NO_PROXY");
    autolist users = list_split(own && scope->network == NETWORK_OPEN ? own : "", ", \t");
    list_extend(&all, &users);
    autolist kept = {0};
    EACH(exception, &all)
        if (!excepts_secret(*exception, &scope->secrets))
            list_add_new(&kept, *exception);
    return list_join(&kept, ",");
}

void proxy_endpoint_announce(const ProxyEndpoint *endpoint, const Scope *scope, List *environment)
{
    const bool filters = scope->network == NETWORK_FILTER;
    autofree char *login =
        endpoint->password ? xasprintf(PROXY_USER ":%s@", endpoint->password) : xstrdup("");
    autofree char *url = xasprintf("http://%s%s:%u", login, endpoint->address, endpoint->port);
    autofree char *exceptions = exceptions_for(scope, environment);
    for (size_t i = 0; i < COUNT(for_tls); i++)
        list_set(environment, for_tls[i], url);
    for (size_t i = 0; filters && i < COUNT(for_the_rest); i++)
        list_set(environment, for_the_rest[i], url);
    list_set(environment, "no_proxy", exceptions);
    list_set(environment, "NO_PROXY", exceptions);
    if (endpoint->password != NULL)
        list_set(environment, "NODE_USE_ENV_PROXY", "1");
    if (endpoint->password != NULL && filters)
        announce_to_java(endpoint, environment);
}
