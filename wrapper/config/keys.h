/* Every key of the schema: its name, its type, and the layers that may set it. */
#pragma once

#include "wrapper/config/config.h"

typedef enum {
    SHAPE_TEXT,
    SHAPE_NUMBER,
    SHAPE_SWITCH,
    SHAPE_TEXTS,
    SHAPE_NUMBERS,
    SHAPE_VARIABLES,
    SHAPE_NAMED_TEXTS,
    SHAPE_NAMED_LISTS,
    SHAPE_PROGRAMS,
    SHAPE_SECRETS,
} Shape;

typedef struct {
    const char *name; /* dotted */
    Shape shape;
    unsigned layers;                         /* a bit for each Layer that may set it */
    const char *(*check)(const char *value); /* for key_objection(); may be NULL */
} KeyInfo;

extern const KeyInfo keys[KEY_COUNT];

/* What is wrong with `value` as an item of `key` in this layer, untranslated; or NULL. */
const char *key_objection(Key key, const char *value, Layer layer);
