/* From the layers to the network settings of a Scope. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

/* The project file and the managed policy can only make the user's choice stricter. */
bool network_resolve(const Config *config, Scope *scope, Error *error);
