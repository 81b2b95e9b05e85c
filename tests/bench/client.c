/* What runs inside a contender. A task that times itself prints "=FIGURE". */
#include <err.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <termios.h>
#include <unistd.h>

#include "base/text.h"
#include "tests/bench/bench.h"
#include "wrapper/machine/machine.h"

enum {
    LOG_BYTES = 64 << 20,
    CONNECTIONS = 2000,
    TLS_CONNECTIONS = 200, /* as in measures.c */
    AT_ONCE = 1000
};

static void print_log(const char *unused)
{
    (void)unused;
    for (int line = 0, length = 0; length < LOG_BYTES; line++)
        length += printf(
            "\033[2m12:00:%02d\033[0m \033[32mINFO\033[0m compiled src/module_%d.c into an object in %d ms\n",
            line % 60, line, line % 997);
}

/* As a line editor does, up to a carriage return. */
static void echo(const char *unused)
{
    (void)unused;
    struct termios modes;
    if (tcgetattr(STDIN_FILENO, &modes) == 0) {
        cfmakeraw(&modes);
        tcsetattr(STDIN_FILENO, TCSANOW, &modes);
    }
    dprintf(STDOUT_FILENO, READY);
    for (char key; read(STDIN_FILENO, &key, 1) == 1 && key != '\r' && key != '\n' &&
                   write(STDOUT_FILENO, &key, 1) == 1;)
        continue;
}

static double milliseconds_of(const char *script)
{
    const double start = now();
    if (system(script) != 0)
        errx(1, "this failed: %s", script);
    return now() - start;
}

static void time_script(const char *script)
{
    printf("=%f\n", milliseconds_of(script));
}

static void time_download(const char *script)
{
    printf("=%f\n", DOWNLOAD_BYTES / milliseconds_of(script) / 1e6);
}

static struct addrinfo *find_server(bool by_proxy)
{
    autolist parts = list_split(by_proxy ? getenv("HTTP_PROXY") : "http://" HOST ":80", ":/");
    struct addrinfo *address;
    if (parts.count != 3 || getaddrinfo(parts.items[1], parts.items[2],
                                        &(struct addrinfo){.ai_family = AF_INET}, &address) != 0)
        errx(1, "no address");
    return address;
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

static void time_connections(const char *proxy)
{
    const struct addrinfo *address = find_server(proxy != NULL);
    const double start = now();
    for (int i = 0; i < CONNECTIONS; i++)
        close(open_to(address, proxy != NULL));
    printf("=%f\n", (now() - start) / CONNECTIONS);
}

static void hold_connections(const char *unused)
{
    const struct addrinfo *address = find_server(false);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){2UL * AT_ONCE, 2UL * AT_ONCE});
    for (int i = 0; i < AT_ONCE; i++)
        open_to(address, false);
    echo(unused);
}

static void time_each(const char *script)
{
    printf("=%f\n", milliseconds_of(script) / TLS_CONNECTIONS);
}

/* The script prints events that hold the time at which they were sent. */
static void time_events(const char *script)
{
    static double delays[AT_ONCE];
    size_t count = 0;
    FILE *events = popen(script, "r");
    for (char line[64]; count < COUNT(delays) && fgets(line, sizeof line, events) != NULL;)
        if (text_starts(line, "data: "))
            delays[count++] = now() - strtod(line + strlen("data: "), NULL);
    if (pclose(events) != 0 || count == 0)
        errx(1, "this failed: %s", script);
    printf("=%f\n", quantile(delays, count, 0.5));
}

/* env(1) would take the square of their number to set them. */
static void start_with_variables(const char *count)
{
    List variables = {0};
    list_set(&variables, "HOME", getenv("HOME"));
    for (long i = strtol(count, NULL, 10); i > 0; i--)
        list_take(&variables, xasprintf("V%ld=value", i));
    autofree char *program = find_program("scopeshelf", getenv("PATH"), ".");
    execle(program, "scopeshelf", "run", ".", "-e", "V*", "--", "true", NULL, variables.items);
    err(1, "scopeshelf");
}

static const struct {
    const char *name;
    void (*run)(const char *argument);
} tasks[] = {{"log", print_log},
             {"echo", echo},
             {"time", time_script},
             {"download", time_download},
             {"connect", time_connections},
             {"each", time_each},
             {"events", time_events},
             {"variables", start_with_variables},
             {"hold", hold_connections}};

int client_main(char **words)
{
    for (size_t i = 0; i < COUNT(tasks); i++) {
        if (text_equal(words[0], tasks[i].name)) {
            tasks[i].run(words[1]);
            return 0;
        }
    }
    errx(2, "no such task");
}
