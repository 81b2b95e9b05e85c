/* From the layers to the network settings of a Scope. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* The project file and the managed policy can only make the user's choice stricter. */
bool network_resolve(const Config *config, Scope *scope, Error *error);
/* Where the managed policy lists ports of a kind, no others of that kind can be opened. */
bool network_check_port(const Config *config, const Entry *port, const char *home, Error *error);
