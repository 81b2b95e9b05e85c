/*
 * The formats of package managers' settings. Each is parsed into a cJSON tree and written from one,
 * so that no comment and no unparsed byte reaches a copy. A tree may repeat a name. A raw item is a
 * value that was not quoted, such as a number.
 */
#pragma once

#include "base/buffer.h"
#include "wrapper/config/json.h"

enum {
    MAX_NESTING = 32
};

typedef struct {
    const char *at; /* after a failure, where it is */
    int depth;
} Parser;

/* Each fills the object `root` from text whose lines end in \n, or fails if it is in any doubt. */
bool npmrc_parse(Parser *parser, cJSON *root);
bool ini_parse(Parser *parser, cJSON *root);
bool yarnrc_parse(Parser *parser, cJSON *root);
bool env_parse(Parser *parser, cJSON *root);
bool properties_parse(Parser *parser, cJSON *root);
bool toml_parse(Parser *parser, cJSON *root);
bool yaml_parse(Parser *parser, cJSON *root);
bool xml_parse(Parser *parser, cJSON *root);

void npmrc_write(Buffer *out, const cJSON *root);
void ini_write(Buffer *out, const cJSON *root);
void yarnrc_write(Buffer *out, const cJSON *root);
void env_write(Buffer *out, const cJSON *root);
void properties_write(Buffer *out, const cJSON *root);
void toml_write(Buffer *out, const cJSON *root);
void yaml_write(Buffer *out, const cJSON *root);
void xml_write(Buffer *out, const cJSON *root);
