#include "wrapper/gate/rewriter.h"

#include <strings.h>

#include "base/text.h"
#include "wrapper/gate/websocket.h"

static const char *const dropped_fields[] = {
    /* These could make a reply unreadable to the gate. */
    "Accept-Encoding", "Accept-Charset", "TE", "Sec-WebSocket-Extensions", "Grpc-Accept-Encoding",
    "Connect-Accept-Encoding",
    /* These could lead the request to another server than Host names. */
    "X-Forwarded-Host", "Forwarded", "Host"};

static const char *const methods_with_body[] = {"POST", "PUT", "PATCH"};

/* Each handles a part of the stream's input, and says whether it is worth calling another. */
typedef bool Step(Rewriter *rewriter, Stream *stream);

void rewriter_refuse(Rewriter *rewriter, SecretFault fault)
{
    const bool is_clients = fault == SECRET_OTHER_HOST || fault == SECRET_BAD_REQUEST;
    autofree char *text = secret_explain(fault, &rewriter->target);
    autofree char *answer =
        response_of_own(is_clients ? "400 Bad Request" : "502 Bad Gateway", "", text);
    if (rewriter->response.stage <= STAGE_HEAD && rewriter->request.stage != STAGE_UPGRADED)
        buffer_add(&rewriter->response.out, answer);
    rewriter->fault = fault;
    rewriter->is_over = true;
}

static bool refuse(Rewriter *rewriter, SecretFault fault)
{
    rewriter_refuse(rewriter, fault);
    return false;
}

static bool refuse_as_malformed(Rewriter *rewriter, const Stream *stream)
{
    return refuse(rewriter,
                  stream == &rewriter->request ? SECRET_BAD_REQUEST : SECRET_BAD_RESPONSE);
}

static size_t unused_length(const Stream *stream)
{
    return stream->in.length - stream->used;
}

/* One line, or with `is_head` all up to an empty one. NULL until that is there. */
static char *take_lines(Rewriter *rewriter, Stream *stream, bool is_head, size_t limit)
{
    const char *start = stream->in.data + stream->used;
    const char *end = start + MIN(unused_length(stream), limit);
    for (const char *line = start, *last; (last = memchr(line, '\n', (size_t)(end - line)));
         line = last + 1) {
        if (is_head && line + (*line == '\r') != last)
            continue;
        stream->used += (size_t)(last + 1 - start);
        return xstrndup(start, (size_t)(last + 1 - start));
    }
    if (unused_length(stream) >= limit)
        refuse_as_malformed(rewriter, stream);
    return NULL;
}

static void begin_body(Stream *stream, Body body)
{
    stream->body = body;
    stream->stage = body.kind == BODY_CHUNKED                        ? STAGE_CHUNK_SIZE
                    : body.kind == BODY_UNTIL_END || body.length > 0 ? STAGE_DATA
                                                                     : STAGE_IDLE;
}

static bool names_only(const Head *head, const Target *target)
{
    size_t count = 0;
    EACH(field, &head->fields) {
        const char *host = field_value(*field, "Host");
        if (host != NULL && (++count > 1 || !target_is_named(target, host)))
            return false;
    }
    return count == 1;
}

static bool is_websocket(const Head *head)
{
    const char *protocol = head_field(head, "Upgrade");
    return protocol != NULL && strcasecmp(protocol, "websocket") == 0;
}

/* With Range, an echoed key could be fetched in pieces. */
static bool is_dropped(const char *field, bool has_key)
{
    for (size_t i = 0; i < COUNT(dropped_fields); i++)
        if (field_value(field, dropped_fields[i]) != NULL)
            return true;
    const char *protocol = field_value(field, "Upgrade");
    return protocol ? strcasecmp(protocol, "websocket") != 0
                    : has_key && field_value(field, "Range") != NULL;
}

static void write_request_head(Rewriter *rewriter, Head *head)
{
    Buffer *out = &rewriter->request.out;
    const size_t start = out->length;
    bool has_key = false;
    buffer_printf(out, "%s %s %s\r\nHost: %s\r\n", head->first, head->second, head->third,
                  head_field(head, "Host"));
    EACH(field, &head->fields) {
        autofree char *with_key = credentials_put_in(rewriter->credentials, *field);
        has_key |= with_key != NULL;
        if (with_key != NULL) {
            free(*field);
            *field = steal(&with_key);
        }
    }
    EACH(field, &head->fields)
        if (!is_dropped(*field, has_key))
            buffer_printf(out, "%s\r\n", *field);
    buffer_add(out, "Accept-Encoding: identity\r\n\r\n");
    if (!has_key && credentials_have_placeholder_in(rewriter->credentials, out->data + start))
        rewriter->fault = SECRET_MISPLACED;
}

static bool read_request_head(Rewriter *rewriter, Stream *stream)
{
    autofree char *text = take_lines(rewriter, stream, true, HTTP_MAX_HEAD_BYTES);
    /* Some clients send a stray CRLF after a body. */
    if (text == NULL || text_equal(text, "\r\n"))
        return text != NULL;
    autohead head = {0};
    if (!head_parse(text, &head) || !request_line_is_valid(&head) || *head.second != '/' ||
        request_body(&head).kind == BODY_INVALID || strcasecmp(head.first, "TRACE") == 0 ||
        strcasecmp(head.first, "CONNECT") == 0)
        return refuse(rewriter, SECRET_BAD_REQUEST);
    if (!names_only(&head, &rewriter->target))
        return refuse(rewriter, SECRET_OTHER_HOST);
    write_request_head(rewriter, &head);
    begin_body(stream, request_body(&head));
    rewriter->is_head = text_equal(head.first, "HEAD");
    rewriter->wants_upgrade = is_websocket(&head) && stream->stage == STAGE_IDLE;
    /* A server that expects no body here could take it for the start of the next request. */
    rewriter->is_last = stream->stage != STAGE_IDLE && !TEXT_AMONG(head.first, methods_with_body);
    rewriter->response.stage = STAGE_HEAD;
    return true;
}

static bool is_encoded(const Head *head)
{
    EACH(field, &head->fields) {
        const char *coding = field_value(*field, "Content-Encoding");
        const char *type = field_value(*field, "Content-Type");
        if (type != NULL && (strcasestr(type, "utf-16") || strcasestr(type, "utf-32")))
            return true;
        if ((coding != NULL && *coding != '\0' && strcasecmp(coding, "identity") != 0) ||
            field_value(*field, "Sec-WebSocket-Extensions") != NULL)
            return true;
    }
    return false;
}

static bool read_response_head(Rewriter *rewriter, Stream *stream)
{
    autofree char *text = take_lines(rewriter, stream, true, HTTP_MAX_RESPONSE_HEAD_BYTES);
    if (text == NULL)
        return false;
    credentials_take_out(rewriter->credentials, text, strlen(text), 0);
    autohead head = {0};
    const unsigned status = response_status(text);
    const bool upgrades = status == 101;
    const Body body = status != 0 && head_parse(text, &head)
                          ? response_body(&head, status, rewriter->is_head)
                          : (Body){BODY_INVALID, 0};
    if (body.kind == BODY_INVALID ||
        (upgrades && !(rewriter->wants_upgrade && is_websocket(&head))))
        return refuse(rewriter, SECRET_BAD_RESPONSE);
    if ((upgrades || body.kind != BODY_COUNTED || body.length > 0) && is_encoded(&head))
        return refuse(rewriter, SECRET_COMPRESSED);
    buffer_add(&stream->out, text);
    if (upgrades)
        stream->stage = rewriter->request.stage = STAGE_UPGRADED;
    else if (status / 100 != 1)
        begin_body(stream, body);
    return true;
}

static void write_data(Stream *stream, const char *bytes, size_t length)
{
    const bool is_chunk = stream->body.kind == BODY_CHUNKED;
    if (length == 0)
        return;
    if (is_chunk)
        buffer_printf(&stream->out, "%zx\r\n", length);
    buffer_append(&stream->out, bytes, length);
    if (is_chunk)
        buffer_add(&stream->out, "\r\n");
}

/* The bytes are copied only if they continue what is held, which they seldom do. */
static void write_without_keys(const Rewriter *rewriter, Stream *stream, char *bytes, size_t length,
                               bool is_end)
{
    autobuffer joined = {0};
    if (stream->held.length > 0) {
        joined = stream->held;
        stream->held = (Buffer){0};
        buffer_append(&joined, bytes, length);
        bytes = joined.data;
        length = joined.length;
    }
    const size_t undecided =
        is_end ? 0 : credentials_count_undecided(rewriter->credentials, bytes, length);
    credentials_take_out(rewriter->credentials, bytes, length, undecided);
    write_data(stream, bytes, length - undecided);
    buffer_append(&stream->held, bytes + length - undecided, undecided);
}

static void end_body(const Rewriter *rewriter, Stream *stream)
{
    write_without_keys(rewriter, stream, (char[]){""}, 0, true);
    if (stream->body.kind == BODY_CHUNKED)
        buffer_add(&stream->out, "0\r\n\r\n");
    stream->stage = STAGE_IDLE;
}

static bool read_data(Rewriter *rewriter, Stream *stream)
{
    char *bytes = stream->in.data + stream->used;
    const bool is_open = stream->body.kind == BODY_UNTIL_END;
    const size_t length =
        (size_t)MIN(unused_length(stream), is_open ? SIZE_MAX : stream->body.length);
    if (stream == &rewriter->request)
        write_data(stream, bytes, length);
    else
        write_without_keys(rewriter, stream, bytes, length, false);
    stream->used += length;
    stream->body.length -= is_open ? 0 : length;
    if (stream->body.length == 0 && stream->body.kind == BODY_CHUNKED)
        stream->stage = STAGE_CHUNK_END;
    else if (stream->body.length == 0 && !is_open)
        end_body(rewriter, stream);
    return true;
}

/* Extensions and trailers are left out. */
static bool read_framing(Rewriter *rewriter, Stream *stream)
{
    autofree char *line = take_lines(rewriter, stream, false, HTTP_MAX_CHUNK_LINE_BYTES);
    if (line == NULL)
        return false;
    const bool is_empty = text_equal(line, "\r\n");
    if (stream->stage == STAGE_CHUNK_END && is_empty)
        stream->stage = STAGE_CHUNK_SIZE;
    else if (stream->stage == STAGE_CHUNK_SIZE && chunk_size(line, false, &stream->body.length))
        stream->stage = stream->body.length > 0 ? STAGE_DATA : STAGE_TRAILERS;
    else if (stream->stage != STAGE_TRAILERS)
        return refuse_as_malformed(rewriter, stream);
    else if (is_empty)
        end_body(rewriter, stream);
    return true;
}

static void write_message(const Rewriter *rewriter, Stream *stream, uint8_t opcode, char *bytes,
                          size_t length)
{
    credentials_take_out(rewriter->credentials, bytes, length, 0);
    frame_write(&stream->out, opcode, bytes, length);
}

/* A message's fragments are joined, since a key could lie across two of them. */
static bool read_frame(Rewriter *rewriter, Stream *stream)
{
    char *start = stream->in.data + stream->used;
    Frame frame;
    if (!frame_parse(start, unused_length(stream), &frame))
        return false;
    if (!frame.is_plain || frame.length > WEBSOCKET_MAX_MESSAGE_BYTES - stream->held.length)
        return refuse(rewriter, SECRET_BAD_RESPONSE);
    if (unused_length(stream) - frame.head_length < frame.length)
        return false;
    const size_t length = (size_t)frame.length;
    stream->used += frame.head_length + length;
    if (frame.is_control) {
        write_message(rewriter, stream, frame.opcode, start + frame.head_length, length);
        return true;
    }
    stream->opcode = frame.opcode != 0 ? frame.opcode : stream->opcode;
    buffer_append(&stream->held, start + frame.head_length, length);
    if (frame.is_final) {
        write_message(rewriter, stream, stream->opcode, stream->held.data, stream->held.length);
        buffer_free(&stream->held);
    }
    return true;
}

static bool pass_on(Rewriter *rewriter, Stream *stream)
{
    (void)rewriter;
    buffer_append(&stream->out, stream->in.data + stream->used, unused_length(stream));
    stream->used = stream->in.length;
    return true;
}

static bool await_turn(Rewriter *rewriter, Stream *stream)
{
    const bool is_turn = rewriter->response.stage == STAGE_IDLE && !rewriter->is_last;
    stream->stage = is_turn ? STAGE_HEAD : STAGE_IDLE;
    return is_turn;
}

/* A reply without a request is a farewell, or shows that the server has lost count. */
static bool hang_up(Rewriter *rewriter, Stream *stream)
{
    (void)stream;
    rewriter->is_over = true;
    return false;
}

static Step *const steps[STAGE_COUNT][2] = {
    [STAGE_IDLE] = {await_turn, hang_up},
    [STAGE_HEAD] = {read_request_head, read_response_head},
    [STAGE_DATA] = {read_data, read_data},
    [STAGE_CHUNK_END] = {read_framing, read_framing},
    [STAGE_CHUNK_SIZE] = {read_framing, read_framing},
    [STAGE_TRAILERS] = {read_framing, read_framing},
    [STAGE_UPGRADED] = {pass_on, read_frame},
};

static void run_stream(Rewriter *rewriter, Stream *stream)
{
    const bool is_response = stream == &rewriter->response;
    while (!rewriter->is_over && unused_length(stream) > 0 &&
           steps[stream->stage][is_response](rewriter, stream))
        continue;
    if (stream->used > 0)
        buffer_consume(&stream->in, stream->used);
    stream->used = 0;
}

/* What the server has sent so far cannot answer a request that has yet to go out. */
void rewriter_run(Rewriter *rewriter)
{
    run_stream(rewriter, &rewriter->response);
    /* A server that has answered early may not read the rest of the request as its body. */
    rewriter->is_last |=
        rewriter->response.stage == STAGE_IDLE && rewriter->request.stage > STAGE_HEAD;
    run_stream(rewriter, &rewriter->request);
    rewriter->is_over |= rewriter->is_last && rewriter->request.stage == STAGE_IDLE &&
                         rewriter->response.stage == STAGE_IDLE;
}

void rewriter_end(Rewriter *rewriter)
{
    Stream *response = &rewriter->response;
    if (response->stage == STAGE_DATA && response->body.kind == BODY_UNTIL_END)
        end_body(rewriter, response);
    rewriter->is_over = true;
}

void rewriter_free(Rewriter *rewriter)
{
    Stream *const streams[] = {&rewriter->request, &rewriter->response};
    for (size_t i = 0; i < COUNT(streams); i++) {
        buffer_free(&streams[i]->in);
        buffer_free(&streams[i]->out);
        buffer_free(&streams[i]->held);
    }
}
