/* The one schema of every layer. Whatever it does not know is refused: a typo drops nothing. */
#pragma once

#include "wrapper/config/config.h"
#include "wrapper/config/json.h"

enum {
    SCHEMA_VERSION = 1,
    SCHEMA_MOST_ITEMS = 1000
};

/* Checks a document and adds its settings to `config`. */
bool schema_read(const cJSON *document, Origin origin, Config *config, Error *error);
/* Likewise for the file that origin.source names. */
bool schema_read_file(Origin origin, Config *config, Error *error);

/* What is wrong with `value` as an item of `key`, translated, or NULL. */
const char *schema_objection(Key key, const char *value, Layer layer);
