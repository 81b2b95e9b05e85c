#include <arpa/inet.h>
#include <err.h>
#include <netinet/in.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/bench/bench.h"

enum {
    GIGABIT_BYTES_A_MILLISECOND = 125000
};

static void *serve(void *context)
{
    static const char zeros[1 << 18];
    autofree int *client = context;
    char request[4096] = "";
    for (ssize_t got; (got = read(*client, request, sizeof request - 1)) > 0;) {
        if (!text_starts(request, "GET")) {
            send(*client, request, got, 0);
            continue;
        }
        dprintf(*client, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", DOWNLOAD_BYTES);
        const bool paced = text_starts(request, "GET /gigabit");
        const double start = now();
        for (long sent = 0;
             sent < DOWNLOAD_BYTES && file_write_all(*client, zeros, sizeof zeros);) {
            sent += (long)sizeof zeros;
            while (paced && (double)sent > (now() - start) * GIGABIT_BYTES_A_MILLISECOND)
                poll(NULL, 0, 1);
        }
    }
    close(*client);
    return NULL;
}

pid_t serve_port(uint16_t port, void *(*serve_client)(void *descriptor))
{
    autoclose int listener = socket(AF_INET, SOCK_STREAM, 0);
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port)};
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 4096) != 0)
        err(1, "cannot listen");
    const pid_t child = fork();
    if (child != 0)
        return child;
    signal(SIGPIPE, SIG_IGN);
    for (;;) {
        pthread_t thread;
        int *client = xmalloc(sizeof *client);
        *client = accept(listener, NULL, NULL);
        pthread_create(&thread, NULL, serve_client, client);
        pthread_detach(thread);
    }
}

pid_t server_start(void)
{
    return serve_port(80, serve);
}
