/* Names to addresses, through the system's resolver. Safe in any thread. */
#pragma once

#include "wrapper/scope/filter.h"

enum {
    LOOKUP_MAX_ADDRESSES = 16
};

typedef struct {
    Address items[LOOKUP_MAX_ADDRESSES];
    size_t count;
} Addresses;

/* Blocks. Callers that ask for the same name share one lookup, and its answer for a few seconds. */
Addresses lookup(const Target *target);

/* Removes the addresses that the filter refuses. If that leaves none, says why. */
HostOutcome addresses_filter(Addresses *addresses, const Filter *filter, uint16_t port,
                             bool by_wildcard);
