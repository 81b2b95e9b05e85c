#include "wrapper/gate/http.h"

#include <string.h>

#include "base/text.h"
#include "tests/support/fuzz.h"

const char *const fuzz_pieces[] = {"POST http://a.test/ HTTP/1.1\r\n",
                                   "HTTP/1.1 200 OK\r\n",
                                   "CONNECT a.test:1 HTTP/1.0\n",
                                   "\r\n",
                                   "\r\n",
                                   "\n",
                                   "\r",
                                   " ",
                                   "\t",
                                   ":",
                                   "Content-Length: 5\r\n",
                                   "Content-Length:",
                                   "Transfer-Encoding: chunked\r\n",
                                   "A: b\r\n",
                                   "Connection: keep-alive\r\n",
                                   "1f",
                                   "99999999999",
                                   ";",
                                   NULL};

/* A client may keep its connection only after a head that leaves no doubt where the body ends. */
static void check_response(const char *text)
{
    Body body;
    autofree char *forwarded = response_forward(text, "GET", &body);
    autohead head = {0};
    REQUIRE(body.kind != BODY_INVALID);
    if (body.kind != BODY_UNTIL_END)
        REQUIRE(text_equal(forwarded, text) &&
                (response_status(text) / 100 == 1 || head_parse(forwarded, &head)));
    else if (response_status(text) != 0 && text_ends(text, "\n\r\n"))
        REQUIRE(strstr(forwarded, "\nConnection: close\r\n") != NULL &&
                strstr(forwarded, "\nConnection: keep-alive") == NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    uint64_t size;
    REQUIRE(!chunk_size(text, true, &size) || size < UINT64_C(1) << 60);
    check_response(text);
    autohead head = {0};
    if (!head_parse(text, &head))
        return 0;

    Target target;
    const char *path;
    for (int tunnel = 0; tunnel <= 1; tunnel++)
        REQUIRE(!request_target(&head, tunnel, &target, &path) ||
                (target.port != 0 && !target.wildcard && !strpbrk(path, " \t\r\n")));

    /* The fields are passed on as they are, so none may hide a second line. */
    EACH(field, &head.fields)
        REQUIRE(strpbrk(*field, "\r\n") == NULL && strcspn(*field, ":") < strcspn(*field, " \t"));
    REQUIRE(request_body(&head).kind != BODY_UNTIL_END);
    return 0;
}
