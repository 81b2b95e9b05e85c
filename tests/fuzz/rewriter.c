#include "wrapper/gate/rewriter.h"

#include <string.h>

#include "base/text.h"
#include "tests/support/fuzz.h"
#include "wrapper/gate/websocket.h"

#define KEY "Zq81mVb0Xw7Lk2Pd"
#define PLACEHOLDER "0123456789abcdef"
#define REQUEST "GET / HTTP/1.1\r\nHost: a.test\r\nX-Api-Key: " PLACEHOLDER "\r\n"

const char *const fuzz_pieces[] = {(REQUEST),
                                   "POST / HTTP/1.1\r\n",
                                   "Host: a.test\r\n",
                                   "Host: b.test\r\n",
                                   ("Authorization: Bearer " PLACEHOLDER "\r\n"),
                                   ("Cookie: " PLACEHOLDER "\r\n"),
                                   PLACEHOLDER,
                                   "\r\n",
                                   "\n",
                                   "Content-Length: 16\r\n",
                                   "Transfer-Encoding: chunked\r\n",
                                   "Upgrade: websocket\r\n",
                                   "HTTP/1.1 200 OK\r\n",
                                   "HTTP/1.1 100 Go\r\n\r\n",
                                   "HTTP/1.1 101 Yes\r\nUpgrade: websocket\r\n\r\n",
                                   KEY,
                                   "8\r\nZq81mVb0\r\n",
                                   "8\r\nXw7Lk2Pd\r\n",
                                   "0\r\n\r\n",
                                   "\001\010Zq81mVb0",
                                   "\200\010Xw7Lk2Pd",
                                   NULL};

static const Credentials *credentials(void)
{
    static Credentials all;
    REQUIRE(all.count > 0 || credentials_add(&all, "a.test " PLACEHOLDER " " KEY));
    return &all;
}

static void feed(Rewriter *rewriter, Stream *stream, const void *bytes, size_t length, size_t step)
{
    for (size_t at = 0; at < length; at += step) {
        buffer_append(&stream->in, (const char *)bytes + at, MIN(step, length - at));
        rewriter_run(rewriter);
    }
}

/* The key may stand only in an authentication field of the first head, which names the key's host.
 */
static void check_request(const uint8_t *bytes, size_t length, size_t step)
{
    autorewriter rewriter = {credentials(), .target = credentials()->items[0].host};
    feed(&rewriter, &rewriter.request, bytes, length, step);
    const Buffer *out = &rewriter.request.out;
    if (out->length == 0 || memmem(bytes, length, "Zq81", 4) != NULL)
        return;
    const char *end = strstr(out->data, "\r\n\r\n");
    REQUIRE(end != NULL &&
            memmem(end, out->length - (size_t)(end - out->data), KEY, strlen(KEY)) == NULL);
    autofree char *text = xstrndup(out->data, (size_t)(end - out->data) + 4);
    autohead head = {0};
    if (!head_parse(text, &head))
        return;
    REQUIRE(strstr(head.second, KEY) == NULL);
    EACH(field, &head.fields) {
        const char *host = field_value(*field, "Host");
        REQUIRE(host == NULL || target_is_named(&rewriter.target, host));
        REQUIRE(field_value(*field, "Cookie") == NULL || strstr(*field, KEY) == NULL);
    }
}

/* A line can end in LF alone. */
static size_t length_of_heads(const char *upgraded)
{
    const char *at = upgraded;
    for (unsigned status = 0; status != 101; at = strchr(at, '\n') + 1)
        for (status = response_status(at); *at != '\n' && !text_starts(at, "\r\n");)
            at = strchr(at, '\n') + 1;
    return (size_t)(at - upgraded);
}

/* The byte for a frame's length can equal the key's first, so only the messages are searched. */
static void check_frames(const char *at, const char *end)
{
    for (Frame frame; at < end; at += frame.length) {
        REQUIRE(frame_parse(at, (size_t)(end - at), &frame));
        at += frame.head_length;
        REQUIRE(frame.is_final && frame.length <= (size_t)(end - at));
        REQUIRE(memmem(at, frame.length, KEY, strlen(KEY)) == NULL);
    }
}

static void check_response(const char *request, const uint8_t *bytes, size_t length, size_t step)
{
    autorewriter rewriter = {credentials(), .target = credentials()->items[0].host};
    feed(&rewriter, &rewriter.request, request, strlen(request), SIZE_MAX / 2);
    REQUIRE(strstr(rewriter.request.out.data, KEY) != NULL);
    feed(&rewriter, &rewriter.response, bytes, length, step);
    rewriter_end(&rewriter);
    const Buffer *out = &rewriter.response.out;
    if (out->length == 0)
        return;
    const size_t http =
        rewriter.response.stage == STAGE_UPGRADED ? length_of_heads(out->data) : out->length;
    REQUIRE(memmem(out->data, http, KEY, strlen(KEY)) == NULL);
    check_frames(out->data + http, out->data + out->length);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const size_t steps[] = {3, length + 1};
    for (size_t i = 0; i < COUNT(steps); i++) {
        check_request(bytes, length, steps[i]);
        check_response(REQUEST "\r\n", bytes, length, steps[i]);
        check_response(REQUEST "Upgrade: websocket\r\n\r\n", bytes, length, steps[i]);
    }
    return 0;
}
