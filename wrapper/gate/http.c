#include "wrapper/gate/http.h"

#include <sodium.h>
#include <strings.h>

#include "base/buffer.h"
#include "base/text.h"

#define MAX_BODY_BYTES (UINT64_C(1) << 60)

static size_t token_length(const char *text)
{
    size_t length = 0;
    while (text[length] > ' ' && text[length] < 0x7f &&
           strchr("\"(),/:;<=>?@[\\]{}", text[length]) == NULL)
        length++;
    return length;
}

/* One line without its end, or NULL if it holds a control character or has no end. */
static char *take_line(const char **text)
{
    size_t length = 0;
    while ((unsigned char)(*text)[length] >= ' ' || (*text)[length] == '\t')
        length++;
    const char *end = *text + length + ((*text)[length] == '\r');
    if (*end != '\n')
        return NULL;
    char *line = xstrndup(*text, length);
    *text = end + 1;
    return line;
}

static char *take_word(const char **text)
{
    char *word = xstrndup(*text, strcspn(*text, " "));
    *text += strlen(word);
    *text += **text == ' ';
    return word;
}

bool head_parse(const char *text, Head *head)
{
    autofree char *start = take_line(&text);
    if (start == NULL)
        return false;
    const char *rest = start;
    head->first = take_word(&rest);
    head->second = take_word(&rest);
    head->third = xstrdup(rest);

    while (head->fields.count <= HTTP_MAX_FIELDS) {
        autofree char *line = take_line(&text);
        if (line == NULL || *line == '\0')
            return line != NULL && *text == '\0' && *head->first != '\0' && *head->second != '\0';
        const size_t name = token_length(line);
        if (name == 0 || line[name] != ':')
            return false;
        for (size_t end = strlen(line); line[end - 1] == ' ' || line[end - 1] == '\t';)
            line[--end] = '\0';
        list_take(&head->fields, steal(&line));
    }
    return false;
}

void head_free(Head *head)
{
    free(head->first);
    free(head->second);
    free(head->third);
    list_free(&head->fields);
    *head = (Head){0};
}

const char *field_value(const char *field, const char *name)
{
    const size_t length = strlen(name);
    if (strncasecmp(field, name, length) != 0 || field[length] != ':')
        return NULL;
    return field + length + 1 + strspn(field + length + 1, " \t");
}

const char *head_field(const Head *head, const char *name)
{
    EACH(field, &head->fields)
        if (field_value(*field, name) != NULL)
            return field_value(*field, name);
    return NULL;
}

static bool is_version(const char *text)
{
    return text_equal(text, "HTTP/1.1") || text_equal(text, "HTTP/1.0");
}

bool request_line_is_valid(const Head *head)
{
    return head->first[token_length(head->first)] == '\0' && is_version(head->third) &&
           strchr(head->second, '\t') == NULL;
}

bool request_target(const Head *head, bool tunnel, Target *target, const char **path)
{
    static const char scheme[] = "http://";
    if (!request_line_is_valid(head) ||
        (!tunnel && strncasecmp(head->second, scheme, strlen(scheme)) != 0))
        return false;
    const char *start = head->second + (tunnel ? 0 : strlen(scheme));
    autofree char *authority = xstrndup(start, strcspn(start, tunnel ? "" : "/?"));
    *path = start + strlen(authority);
    if (!target_parse(authority, target) || target->wildcard)
        return false;
    if (target->port == 0 && !tunnel)
        target->port = 80;
    return target->port != 0;
}

static Body declared_body(const Head *head, Body otherwise)
{
    Body body = otherwise;
    size_t declarations = 0;
    EACH(field, &head->fields) {
        const char *length = field_value(*field, "Content-Length");
        const char *coding = field_value(*field, "Transfer-Encoding");
        declarations += length != NULL || coding != NULL;
        if (length != NULL)
            body.kind =
                text_number(length, MAX_BODY_BYTES, &body.length) ? BODY_COUNTED : BODY_INVALID;
        if (coding != NULL)
            body.kind = strcasecmp(coding, "chunked") == 0 ? BODY_CHUNKED : BODY_INVALID;
    }
    return declarations > 1 ? (Body){BODY_INVALID, 0} : body;
}

Body request_body(const Head *head)
{
    /* A proxy removes the fields that Connection names, and would read the body as a request. */
    EACH(field, &head->fields) {
        const char *names = field_value(*field, "Connection");
        if (names != NULL &&
            (strcasestr(names, "content-length") || strcasestr(names, "transfer-encoding")))
            return (Body){BODY_INVALID, 0};
    }
    const Body body = declared_body(head, (Body){BODY_COUNTED, 0});
    return body.kind == BODY_CHUNKED && !text_equal(head->third, "HTTP/1.1")
               ? (Body){BODY_INVALID, 0}
               : body;
}

unsigned response_status(const char *text)
{
    if (strncasecmp(text, "HTTP/", strlen("HTTP/")) != 0)
        return 0;
    const char *code = text + strcspn(text, " \t\r\n");
    code += strspn(code, " \t");
    return strspn(code, "0123456789") == 3 ? (unsigned)strtoul(code, NULL, 10) : 0;
}

Body response_body(const Head *head, unsigned status, bool answers_head)
{
    if (!is_version(head->first) || strlen(head->second) != 3)
        return (Body){BODY_INVALID, 0};
    return answers_head || status / 100 == 1 || status == 204 || status == 304
               ? (Body){BODY_COUNTED, 0}
               : declared_body(head, (Body){BODY_UNTIL_END, 0});
}

char *response_of_own(const char *status, const char *fields, const char *text)
{
    return xasprintf("HTTP/1.1 %s\r\n%sContent-Type: text/plain; charset=utf-8\r\n"
                     "Content-Length: %zu\r\nConnection: close\r\n\r\nscopeshelf: %s\n",
                     status, fields, strlen("scopeshelf: \n") + strlen(text), text);
}

/* The head with "Connection: close" in place of every field that could keep the connection. */
static char *with_close(const char *text)
{
    Buffer head = {0};
    bool kept = true;
    for (size_t length; *text != '\0'; text += length) {
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        if (*text == '\r' || *text == '\n')
            buffer_add(&head, "Connection: close\r\n");
        /* A line that starts with white space continues the field before it. */
        if (*text != ' ' && *text != '\t') {
            autofree char *name = xstrndup(text, token_length(text));
            kept = strcasecmp(name, "Connection") != 0 && strcasecmp(name, "Proxy-Connection") != 0;
        }
        if (kept)
            buffer_append(&head, text, length);
    }
    return buffer_finish(&head);
}

char *response_forward(const char *text, const char *method, Body *body)
{
    const unsigned status = response_status(text);
    autohead head = {0};
    *body = (Body){BODY_COUNTED, 0};
    if (status / 100 == 1)
        return xstrdup(text);
    *body = head_parse(text, &head) ? response_body(&head, status, text_equal(method, "HEAD"))
                                    : (Body){BODY_INVALID, 0};
    if (body->kind == BODY_COUNTED ||
        (body->kind == BODY_CHUNKED && text_equal(head.first, "HTTP/1.1")))
        return xstrdup(text);
    *body = (Body){BODY_UNTIL_END, 0};
    return with_close(text);
}

bool chunk_size(const char *line, bool lenient, uint64_t *size)
{
    const char *after = line;
    autofree char *whole = take_line(&after);
    autofree char *digits = xstrndup(line, strspn(line, "0123456789abcdefABCDEF"));
    *size = strtoull(digits, NULL, 16);
    if (*digits == '\0' || *size >= MAX_BODY_BYTES)
        return false;
    return lenient || (whole != NULL && strchr("; \t\r", line[strlen(digits)]) != NULL &&
                       text_ends(line, "\r\n"));
}

char *base64_encode(const char *text)
{
    const size_t size = sodium_base64_encoded_len(strlen(text), sodium_base64_VARIANT_ORIGINAL);
    return sodium_bin2base64(xmalloc(size), size, (const unsigned char *)text, strlen(text),
                             sodium_base64_VARIANT_ORIGINAL);
}

char *basic_credentials(const char *user_and_password)
{
    autofree char *encoded = base64_encode(user_and_password);
    return xasprintf("Basic %s", encoded);
}

bool credentials_match(const char *expected, const char *given)
{
    if (expected == NULL || given == NULL || strlen(given) != strlen(expected))
        return expected == NULL;
    int difference = 0;
    for (size_t i = 0; given[i] != '\0'; i++)
        difference |= given[i] ^ expected[i];
    return difference == 0;
}
