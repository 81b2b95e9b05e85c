/* The data in presets/, which is compiled in. */
#pragma once

#include "base/error.h"
#include "wrapper/config/config.h"

/* Adds what applies to every sandbox. */
bool preset_add_defaults(Config *config, Error *error);
