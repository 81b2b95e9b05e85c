/* HTTP/1.1 heads and framing, as far as a proxy must know them (RFC 9112). No I/O. */
#pragma once

#include "base/list.h"
#include "wrapper/scope/target.h"

enum {
    HTTP_MAX_HEAD_BYTES = 64 << 10,
    HTTP_MAX_FIELDS = 256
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
char *head_format(const Head *head);

/* The host of "http://host/path", or with `tunnel` of "host:port". *path points into the head. */
bool request_target(const Head *head, bool tunnel, Target *target, const char **path);
Body request_body(const Head *head);
/* The status code, or 0 if this is no response. */
unsigned response_status(const Head *head);
Body response_body(const Head *head, const char *method);
bool chunk_size(const char *line, uint64_t *size);

/* "Basic" and the encoded "user:password". The caller frees it. */
char *basic_credentials(const char *user_and_password);
/* Whether `expected` is NULL or equals `given`. The time it takes does not show where they differ.
 */
bool credentials_match(const char *expected, const char *given);
