#include <err.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/bench/bench.h"
#include "wrapper/gate/tls.h"

enum {
    EVENTS = 500
};

static SSL_CTX *context;
/* Text takes longer to search for a key than zeros do. */
static char text[SSL3_RT_MAX_PLAIN_LENGTH];

static void send_events(Tls *tls)
{
    for (int i = 0; i < EVENTS; i++, poll(NULL, 0, 2)) {
        autobuffer event = {0};
        buffer_printf(&event, "data: %f\n\n", now());
        tls_write(tls, &event);
    }
}

static void *serve(void *descriptor)
{
    static const char head[] = "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n";
    autofree int *owned = descriptor;
    autoclose int fd = *owned;
    autotls tls = {0};
    char request[4096] = "";
    socket_prepare(fd);
    fcntl(fd, F_SETFL, 0);
    if (!tls_accept(&tls, context, (TimedSocket){fd, NO_DEADLINE, -1}) ||
        openssl.SSL_read(tls.session, request, sizeof request - 1) <= 0 ||
        strstr(request, KEY) == NULL)
        return NULL;
    openssl.SSL_write(tls.session, head, sizeof head - 1);
    if (text_starts(request, "GET /events"))
        send_events(&tls);
    for (long sent = 0; text_starts(request, "GET /large") && sent < DOWNLOAD_BYTES;
         sent += (long)sizeof text)
        openssl.SSL_write(tls.session, text, sizeof text);
    tls_end(&tls);
    return NULL;
}

pid_t tls_server_start(void)
{
    HostRule rule = {0};
    autofree char *authority = NULL;
    autofree char *path = xasprintf("%s/root.pem", getenv("HOME"));
    if (openssl_load() != NULL || !target_parse(HOST, &rule.target) ||
        (context = tls_context_for_server(&(HostRules){&rule, 1}, &authority)) == NULL)
        errx(1, "cannot serve TLS");
    if (!file_save(path, authority, true))
        err(1, "%s", path);
    for (size_t i = 0; i < sizeof text; i++)
        text[i] =
            (char)(' ' + text_hash((char[]){(char)(i % 251 + 1), (char)(i / 251 + 1), 0}) % 95);
    return serve_port(443, serve);
}
