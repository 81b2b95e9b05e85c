/*
 * Blocks what appears while the sandbox runs: the matches of blocked patterns, and where the kernel
 * leaves them open, the sockets of programs outside.
 */
#pragma once

#include "wrapper/supervisor/offer.h"

typedef struct LaterMatches LaterMatches;

/* Both give NULL if there is nothing to do. */
LaterMatches *later_matches_new(const OfferContext *context);
LaterMatches *later_sockets_new(const OfferContext *context);
/* Accepts NULL. Call it before grants_free(). */
void later_matches_free(LaterMatches *later);
