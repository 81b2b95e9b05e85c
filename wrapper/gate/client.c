#include "wrapper/gate/client.h"

#include <pthread.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/gate/dial.h"
#include "wrapper/gate/proxy_endpoint.h"

static int request(const char *method, const Target *target, Head *answer)
{
    const char *url = getenv("SCOPESHELF_GATE");
    Proxy gate = {0};
    errno = EINVAL;
    if (url == NULL || !proxy_parse(url, &gate) || !gate.target.is_address)
        return -1;
    /* The gate may have to wait for the user before it answers. */
    gate.has_no_timeout = true;
    const Addresses address = lookup(&gate.target);
    int fd = dial(&address, gate.target.port, machine_socket, -1);
    autobuffer text = {0};
    if (fd >= 0 &&
        !(dial_request(fd, &gate, method, target, -1, &text) && head_parse(text.data, answer)))
        close_descriptor(&fd);
    free(gate.credentials);
    return fd;
}

bool gate_ask(const Target *target, HostOutcome *outcome)
{
    autohead answer = {0};
    autoclose int fd = request(GATE_VERDICT_METHOD, target, &answer);
    const char *field = head_field(&answer, GATE_VERDICT_FIELD);
    uint64_t number;
    if (fd < 0 || field == NULL || !text_number(field, HOST_OUTCOME_COUNT - 1, &number))
        return false;
    *outcome = (HostOutcome)number;
    return true;
}

static void copy(int from, int to)
{
    char bytes[32768];
    for (ssize_t got;
         (got = read(from, bytes, sizeof bytes)) > 0 && file_write_all(to, bytes, (size_t)got);)
        continue;
}

static void *send_input(void *context)
{
    const int *fd = context;
    copy(STDIN_FILENO, *fd);
    shutdown(*fd, SHUT_WR);
    return NULL;
}

int gate_connect(const char *name, const char *port, Error *error)
{
    Target target;
    uint64_t number;
    if (!text_number(port, UINT16_MAX, &number) ||
        !target_from_name(name, (uint16_t)number, &target)) {
        fail(error, _("\"%s\" is not a host"), name);
        return -1;
    }
    autohead answer = {0};
    int fd = request("CONNECT", &target, &answer);
    if (fd < 0 || fcntl(fd, F_SETFL, 0) != 0) {
        fail(error, _("cannot reach the network gate: %s"), translate_errno(errno));
    } else if (!text_equal(answer.second, "200")) {
        autofree char *text = file_read_descriptor(fd, HTTP_MAX_HEAD_BYTES, NULL);
        advise_lines(error, text && strchr(text, ' ') ? strchr(text, ' ') + 1 : answer.third);
    } else {
        return fd;
    }
    close_descriptor(&fd);
    return -1;
}

bool gate_tunnel(const char *name, const char *port, Error *error)
{
    static int fd;
    pthread_t thread;
    if ((fd = gate_connect(name, port, error)) < 0)
        return false;
    if ((errno = pthread_create(&thread, NULL, send_input, &fd)) != 0)
        return fail(error, _("cannot reach the network gate: %s"), translate_errno(errno));
    copy(fd, STDOUT_FILENO);
    return true;
}
