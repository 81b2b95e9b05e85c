/* `why` for a host. */
#pragma once

#include "wrapper/cli/invocation.h"
#include "wrapper/scope/scope.h"

int why_host(const Invocation *invocation, const Scope *scope, bool inside, Error *error);
