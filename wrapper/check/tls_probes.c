#include "wrapper/check/tls_probes.h"

#include <netinet/in.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/process.h"
#include "base/text.h"
#include "wrapper/check/system_probes.h"
#include "wrapper/gate/client.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/tls.h"

#define HOST "127.0.0.1"
#define RECEIVED_FILE "../received"

enum {
    PATIENCE_MILLISECONDS = 5000,
    MAX_BYTES = 1 << 20
};

static TimedSocket timed(int fd)
{
    return (TimedSocket){fd, clock_milliseconds() + PATIENCE_MILLISECONDS, -1};
}

static void load_or_exit(void)
{
    const char *failure = openssl_load();
    if (failure != NULL) {
        fprintf(stderr, "%s\n", failure);
        exit(STATUS_CANNOT_RUN);
    }
    signal(SIGPIPE, SIG_IGN);
}

/* Reads until `end` has come, or if that is NULL until the peer closes. */
static void receive(Tls *tls, Buffer *text, const char *end)
{
    buffer_add(text, "");
    while (tls->state == TLS_OPEN && (end == NULL || strstr(text->data, end) == NULL) &&
           (tls_read(tls, text, MAX_BYTES) || socket_await(timed(tls->fd), POLLIN)))
        continue;
}

static bool send_all(Tls *tls, Buffer *bytes)
{
    while (tls_write(tls, bytes) && bytes->length > 0 && socket_await(timed(tls->fd), POLLOUT))
        continue;
    return bytes->length == 0;
}

static void run_script(const char *script, int input, Buffer *output)
{
    autoclose int file = scratch_open();
    autolist command = {0};
    autolist environment = {0};
    LIST_ADD(&command, "/bin/sh", "-c", script);
    list_set(&environment, "PATH", getenv("PATH"));
    const pid_t child =
        process_start(&(Process){&command, &environment, .descriptors = {input, file}});
    size_t length = 0;
    autofree char *bytes = child > 0 && process_wait(child) == 0 && lseek(file, 0, SEEK_SET) == 0
                               ? file_read_descriptor(file, MAX_BYTES, &length)
                               : NULL;
    buffer_append(output, bytes ? bytes : "", length);
}

static void serve_one(SSL_CTX *context, int fd, const char *reply)
{
    autotls tls = {0};
    autobuffer request = {0};
    autobuffer response = {0};
    uint8_t first = 0;
    socket_prepare(fd);
    const bool is_tls = socket_await(timed(fd), POLLIN) && recv(fd, &first, 1, MSG_PEEK) == 1 &&
                        first == SSL3_RT_HANDSHAKE;
    if (!is_tls)
        socket_read_head(timed(fd), &request, MAX_BYTES);
    else if (tls_accept(&tls, context, timed(fd)))
        receive(&tls, &request, "\r\n\r\n");
    autoclose int log = open(RECEIVED_FILE, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (request.length == 0 || !file_write_all(log, request.data, request.length) ||
        lseek(log, 0, SEEK_SET) != 0 || !is_tls)
        return;
    run_script(reply, log, &response);
    if (send_all(&tls, &response))
        tls_end(&tls);
}

bool probe_tls_serve(const char *root_file, const char *reply)
{
    load_or_exit();
    HostRule rules[2] = {0};
    autofree char *authority = NULL;
    SSL_CTX *context =
        target_parse(HOST, &rules[0].target) && target_parse("localhost", &rules[1].target)
            ? tls_context_for_server(&(HostRules){rules, COUNT(rules)}, &authority)
            : NULL;
    struct sockaddr_in bound = {0};
    autoclose int listener = socket_listen(machine_socket(AF_INET), loopback_addresses().items, 0);
    if (context == NULL || !file_save(root_file, authority, true) ||
        getsockname(listener, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) != 0)
        return false;
    printf("%u\n", ntohs(bound.sin_port));
    if (probe_fork() != 0) {
        openssl.SSL_CTX_free(context);
        return true;
    }
    while (socket_await((TimedSocket){listener, NO_DEADLINE, -1}, POLLIN)) {
        autoclose int fd = accept(listener, NULL, NULL);
        if (fd >= 0)
            serve_one(context, fd, reply);
    }
    return false;
}

bool probe_tls_fetch(const char *port, const char *server_name)
{
    load_or_exit();
    uint64_t number = 0;
    AUTO(error_free) Error refusal = {0};
    const Addresses loopback = loopback_addresses();
    autoclose int fd = getenv("SCOPESHELF_GATE") ? gate_connect(HOST, port, &refusal)
                       : text_number(port, UINT16_MAX, &number)
                           ? dial(&loopback, (uint16_t)number, machine_socket, -1)
                           : -1;
    autofree char *input = file_read_descriptor(STDIN_FILENO, MAX_BYTES, NULL);
    if (fd < 0 || input == NULL)
        return false;
    socket_prepare(fd);
    autobuffer request = {0};
    autobuffer response = {0};
    if (text_equal(server_name, "plain"))
        return socket_write_text(timed(fd), input) &&
               !socket_read_head(timed(fd), &response, MAX_BYTES);

    /* Like a hostile client, it takes any certificate. */
    SSL_CTX *context = tls_context_for_client(&(List){0});
    openssl.SSL_CTX_set_verify(context, SSL_VERIFY_NONE, NULL);
    autotls tls = {0};
    buffer_add(&request, input);
    const bool sent =
        tls_connect(&tls, context, timed(fd), HOST, *server_name ? server_name : NULL) &&
        send_all(&tls, &request);
    openssl.SSL_CTX_free(context);
    if (sent)
        receive(&tls, &response, NULL);
    return sent && file_write_all(STDOUT_FILENO, response.data, response.length);
}
