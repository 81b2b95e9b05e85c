/* HTTP/1.1 heads and framing, as far as a proxy must know them (RFC 9112). No I/O. */
#pragma once

#include "base/list.h"
#include "wrapper/scope/target.h"

enum {
    HTTP_MAX_HEAD_BYTES = 64 << 10,
    HTTP_MAX_FIELDS = 256,
    HTTP_MAX_CHUNK_LINE_BYTES = 4096,
    HTTP_MAX_RESPONSE_HEAD_BYTES = 512 << 10
};

typedef struct {
    char *first;  /* a request's method, or a response's version */
    char *second; /* its target, or its status */
    char *third;  /* its version, or its reason */
    List fields;  /* "Name: value" */
} Head;

#define autohead AUTO(head_free) Head

typedef struct {
    enum {
        BODY_INVALID,
        BODY_COUNTED,
        BODY_CHUNKED,
        BODY_UNTIL_END
    } kind;
    uint64_t length;
} Body;

/* Parses the lines up to the empty one. Refuses what two readers could understand differently. */
bool head_parse(const char *text, Head *head);
void head_free(Head *head);
/* The value in "Name: value", or NULL if the field has another name. */
const char *field_value(const char *field, const char *name);
/* The value of the first field of that name, or NULL. */
const char *head_field(const Head *head, const char *name);

bool request_line_is_valid(const Head *head);
/* The host of "http://host/path", or with `tunnel` of "host:port". *path points into the head. */
bool request_target(const Head *head, bool tunnel, Target *target, const char **path);
Body request_body(const Head *head);
/* The status code in the text of a head, however odd the rest is; or 0 if this is no response. */
unsigned response_status(const char *text);
Body response_body(const Head *head, unsigned status, bool answers_head);
/* A whole response of the gate's, after which it closes. `fields` are whole lines. */
char *response_of_own(const char *status, const char *fields, const char *text);
/*
 * The head to pass on for a response, and where its body ends. If the client could see another
 * end than the gate, the head tells it to close, and the body is all that the server sends.
 */
char *response_forward(const char *text, const char *method, Body *body);
/* Reads the line that starts a chunk. With `lenient`, anything may follow the digits. */
bool chunk_size(const char *line, bool lenient, uint64_t *size);

/* The caller frees both. The second is "Basic" and the encoded "user:password". */
char *base64_encode(const char *text);
char *basic_credentials(const char *user_and_password);
/* Whether `expected` is NULL or equals `given`. The time it takes does not show where they differ.
 */
bool credentials_match(const char *expected, const char *given);
