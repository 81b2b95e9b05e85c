/* Every key of the schema: its name, its type, and the layers that may set it. */
#pragma once

#include "wrapper/config/config.h"

/* Single values first, then collections. */
typedef enum {
    SHAPE_TEXT,
    SHAPE_NUMBER,
    SHAPE_SWITCH,
    SHAPE_TEXTS,
    SHAPE_NUMBERS,
    SHAPE_VARIABLES,
    SHAPE_PROGRAMS,
} Shape;

typedef struct {
    const char *name; /* dotted */
    Shape shape;
    unsigned layers;                                      /* a bit for each Layer */
    const char *(*check)(const char *value, Layer layer); /* an untranslated objection, or NULL */
} KeyInfo;

extern const KeyInfo keys[KEY_COUNT];

/* "a list of strings" and so on, untranslated. */
const char *shape_description(Shape shape);
