/* The gate beside a direct connection and srt. Clients time themselves, so no start is counted. */
#include <arpa/inet.h>
#include <err.h>
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "tests/bench/bench.h"

#define HOST "api.example.test"
#define BULK_BYTES "1073741824"

enum {
    CONNECTIONS = 2000,
    AT_ONCE = 1000,
    RUNS = 7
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
        dprintf(*client, "HTTP/1.1 200 OK\r\nContent-Length: " BULK_BYTES "\r\n\r\n");
        for (long left = strtol(BULK_BYTES, NULL, 10);
             left > 0 && file_write_all(*client, zeros, sizeof zeros);)
            left -= (long)sizeof zeros;
    }
    close(*client);
    return NULL;
}

static pid_t start_server(void)
{
    autoclose int listener = socket(AF_INET, SOCK_STREAM, 0);
    const struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(80)};
    if (bind(listener, (const struct sockaddr *)&address, sizeof address) != 0 ||
        listen(listener, 4096) != 0)
        err(1, "cannot listen");
    const pid_t child = fork();
    if (child != 0)
        return child;
    for (;;) {
        pthread_t thread;
        int *client = xmalloc(sizeof *client);
        *client = accept(listener, NULL, NULL);
        pthread_create(&thread, NULL, serve, client);
        pthread_detach(thread);
    }
}

static int open_to(const struct addrinfo *address, bool by_proxy)
{
    char answer[256];
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(fd, address->ai_addr, address->ai_addrlen) != 0 ||
        (by_proxy && (dprintf(fd, "CONNECT " HOST ":80 HTTP/1.1\r\n\r\n") < 0 ||
                      read(fd, answer, sizeof answer) < 12)) ||
        write(fd, "x", 1) != 1 || read(fd, answer, 1) != 1 || *answer != 'x')
        err(1, "cannot connect");
    return fd;
}

/* "direct", "proxy" or "many". Prints the milliseconds for each connection. */
int run_client(const char *task)
{
    const bool by_proxy = text_equal(task, "proxy");
    const bool many = text_equal(task, "many");
    autolist proxy = list_split(by_proxy ? getenv("HTTP_PROXY") : "http://" HOST ":80", ":/");
    struct addrinfo *address;
    if (proxy.count != 3 || getaddrinfo(proxy.items[1], proxy.items[2],
                                        &(struct addrinfo){.ai_family = AF_INET}, &address) != 0)
        errx(1, "no address");
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2UL * AT_ONCE, 2UL * AT_ONCE});
    const double start = now();
    for (int i = 0; i < (many ? AT_ONCE : CONNECTIONS); i++) {
        const int fd = open_to(address, by_proxy);
        if (!many)
            close(fd);
    }
    printf("%f\n", (now() - start) / CONNECTIONS);
    return 0;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double figure_of(const char *script)
{
    autofree char *whole = xasprintf("{ %s; } >../figure", script);
    prepare(whole);
    autofree char *text = file_read("../figure", 4096, NULL);
    return text ? strtod(text, NULL) : 0;
}

static void compare_figures(const char *what, const char *const rows[][2], size_t count,
                            double scale, const char *unit)
{
    double figures[8][RUNS];
    printf("\n%s (median of %d)\n", what, RUNS);
    for (size_t run = 0; run < RUNS; run++)
        for (size_t i = 0; i < count; i++)
            figures[i][run] = figure_of(rows[i][1]) * scale;
    for (size_t i = 0; i < count; i++) {
        qsort(figures[i], RUNS, sizeof(double), compare);
        printf("  %-28s %9.3f %s %6.2fx\n", rows[i][0], figures[i][RUNS / 2], unit,
               figures[i][RUNS / 2] / figures[0][RUNS / 2]);
    }
}

#define GATED "\"$SCOPESHELF_BINARY\" run . --allow-host " HOST " -- "
#define CURL "curl -fsS -o /dev/null -w %{speed_download} http://" HOST "/"

void measure_network(const char *scopeshelf, const char *bench, const char *srt)
{
    if (!system_enter_test_network())
        err(1, "cannot make a network");
    /* Closed connections would use up the ports, and the search for a free one would be measured.
     */
    prepare("echo 0 >/proc/sys/net/ipv4/tcp_max_tw_buckets");
    const pid_t server = start_server();
    setenv("SCOPESHELF_BINARY", scopeshelf, 1);
    setenv("BENCH", bench, 1);
    setenv("SRT", srt ? srt : "", 1);
    prepare(
        "cp \"$BENCH\" client; echo '{\"network\": {\"allowedDomains\": [\"" HOST
        "\", \"198.51.100.1\"], \"deniedDomains\": []},"
        "\"filesystem\": {\"denyRead\": [], \"allowWrite\": [], \"denyWrite\": []}}' >~/.srt-settings.json");

    const char *const downloads[][2] = {{"direct", CURL},
                                        {"gate, direct entrance", GATED CURL " --noproxy " HOST},
                                        {"gate, CONNECT", GATED CURL " --proxytunnel"},
                                        {"gate, HTTP", GATED CURL},
                                        {"srt, CONNECT", "\"$SRT\" -c '" CURL " --proxytunnel'"}};
    compare_figures("Download of 1 GiB", downloads, COUNT(downloads) - (srt == NULL), 1e-9, "GB/s");
    const char *const connections[][2] = {
        {"direct", "./client --client direct"},
        {"gate, direct entrance", GATED "./client --client direct"},
        {"gate, CONNECT", GATED "./client --client proxy"}};
    compare_figures("Connecting, one byte each way, and closing", connections, COUNT(connections),
                    1, "ms");

    printf(
        "\nThe gate's peak memory after %d connections at once: %.1f MB\n", AT_ONCE,
        figure_of(
            "mkfifo done; " GATED
            "sh -c './client --client many >/dev/null; : >done; cat done' & cat done;"
            "awk '/VmHWM/ { print $2 }' /proc/$(pgrep -P $! -f -- --gate-stage)/status; : >done; wait") /
            1024);
    kill(server, SIGKILL);
}
