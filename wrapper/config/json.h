/* JSON as people write it by hand: strict, bounded, and with errors that point at the spot. */
#pragma once

#include <cjson/cJSON.h>

#include "base/error.h"

enum {
    JSON_MAX_BYTES = 1 << 20,
    JSON_MAX_DEPTH = 16
};

#define autojson AUTO(json_free) cJSON

/* On failure, both give NULL and an error that names `path`. */
cJSON *json_parse(const char *text, size_t length, const char *path, Error *error);
cJSON *json_read(const char *path, Error *error);
/* The bytes that json_read() would parse. */
char *json_read_text(const char *path, size_t *length, Error *error);
void json_free(cJSON **json);
/* The sorted names of a folder's NAME.json files. */
List json_documents_in(const char *folder);

/* The string called `name`, or NULL. */
const char *json_string(const cJSON *object, const char *name);
/* Adds the strings of the array called `name` to `list`. */
void json_read_list(const cJSON *object, const char *name, List *list);
/* Adds a string, or null. */
void json_add_string(cJSON *object, const char *name, const char *text);
void json_add_list(cJSON *object, const char *name, const List *list);
/* Indented, with a final newline. The caller frees it. */
char *json_format(const cJSON *json);
/* Makes cJSON allocate like the rest of the program, so that building a tree cannot fail. */
void json_init(void);
