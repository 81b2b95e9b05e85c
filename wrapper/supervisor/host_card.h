/* The card for a host that no rule allows. */
#pragma once

#include "wrapper/supervisor/offer.h"

/* Takes `client`, on which the gate waits with a connection, or else `request`. */
void host_card_ask(const OfferContext *context, const Target *target, int client,
                   bool for_connection);
