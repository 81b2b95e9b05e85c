/* The schema of all layers. An unknown key is an error, so that a typo never loses a setting. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/config/json.h"

enum {
    SCHEMA_VERSION = 1,
    SCHEMA_MAX_ITEMS = 1000
};

/* Checks a document and adds its settings to `config`. */
bool schema_read(const cJSON *document, Origin origin, Config *config, Error *error);
/* Likewise for JSON text. */
bool schema_read_text(const char *text, size_t length, Origin origin, Config *config, Error *error);
/* Likewise for the file that origin.source names. */
bool schema_read_file(Origin origin, Config *config, Error *error);

/* Adds what the value of a KEY_PROGRAMS entry allows, and gives the program's path as written. */
char *schema_read_program(const Entry *entry, Config *allowance);
/* The document that would set these entries. Only for keys that flags set. */
cJSON *schema_write(const Config *layer);
bool schema_can_write(const Entry *entry, Error *error);
void schema_write_entry(cJSON *document, const Entry *entry);
/* Takes a string out of its list. */
void schema_remove_item(cJSON *document, const Entry *entry);
void schema_remove_key(cJSON *document, Key key);

/* What is wrong with `value` as an item of `key`, translated, or NULL. */
const char *schema_objection(Key key, const char *value, Layer layer);
