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
                                   "1f",
                                   "99999999999",
                                   ";",
                                   NULL};

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    autofree char *text = xstrndup((const char *)bytes, length);
    uint64_t size;
    REQUIRE(!chunk_size(text, &size) || size < UINT64_C(1) << 60);
    autohead head = {0};
    if (!head_parse(text, &head))
        return 0;

    Target target;
    const char *path;
    for (int tunnel = 0; tunnel <= 1; tunnel++)
        REQUIRE(!request_target(&head, tunnel, &target, &path) ||
                (target.port != 0 && !target.wildcard && !strpbrk(path, " \t\r\n")));
    response_body(&head, "GET");

    /* The server must find the same head, and the same end of the body. */
    autofree char *forwarded = head_format(&head);
    autohead again = {0};
    REQUIRE(head_parse(forwarded, &again) && again.fields.count == head.fields.count);
    REQUIRE(strstr(forwarded, "\r\n\r\n") == forwarded + strlen(forwarded) - 4);
    REQUIRE(request_body(&again).kind == request_body(&head).kind &&
            request_body(&again).length == request_body(&head).length);
    return 0;
}
