/* Blocks the files that come to match a blocked pattern while the sandbox runs. */
#pragma once

#include "wrapper/supervisor/offer.h"

typedef struct LaterMatches LaterMatches;

/* NULL if there is nothing to do. */
LaterMatches *later_matches_new(const OfferContext *context);
/* Accepts NULL. Call it before grants_free(). */
void later_matches_free(LaterMatches *later);
