#include <err.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "tests/bench/bench.h"
#include "wrapper/gate/tls.h"

enum {
    EVENTS = 500
};

static SSL_CTX *context;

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
    /* Text, since that takes longer to search for a key than zeros do. */
    char text[SSL3_RT_MAX_PLAIN_LENGTH];
    for (size_t i = 0; i < sizeof text; i++)
        text[i] =
            (char)(' ' + text_hash((char[]){(char)(i % 251 + 1), (char)(i / 251 + 1), 0}) % 95);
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
    autoclose int listener = socket(AF_INET, SOCK_STREAM, 0);
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(443)};
    if (openssl_load() != NULL || !target_parse(HOST, &rule.target) ||
        (context = tls_context_for_server(&(HostRules){&rule, 1}, &authority)) == NULL ||
        bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 64) != 0)
        err(1, "cannot serve TLS");
    if (!file_save(path, authority, true))
        err(1, "%s", path);
    const pid_t child = fork();
    if (child != 0)
        return child;
    signal(SIGPIPE, SIG_IGN);
    for (;;) {
        pthread_t thread;
        int *client = xmalloc(sizeof *client);
        *client = accept(listener, NULL, NULL);
        pthread_create(&thread, NULL, serve, client);
        pthread_detach(thread);
    }
}
