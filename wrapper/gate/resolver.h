/*
 * Direct connections, for a sandbox with a network of its own. The resolver gives each name an
 * address in 127.64.0.0/10 and listens there, so the address tells the gate which name is meant.
 * No question is ever passed on.
 */
#pragma once

#include "wrapper/gate/state.h"

typedef struct Resolver Resolver;

/* NULL, with errno, if it cannot listen. */
Resolver *resolver_new(Gate *gate);
/* Listens for what the filter has come to allow. */
void resolver_update(Resolver *resolver);
