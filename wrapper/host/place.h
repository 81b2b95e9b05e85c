/* realpath(3), but it also tells which links it followed, and copes with missing ends. */
#pragma once

#include "wrapper/scope/facts.h"

#define autoplace AUTO(place_free) Place

/* `path` is absolute. */
Place place_locate(const char *path);
