/* After a failed command: the offer to run it again with what it was refused. */
#pragma once

#include "wrapper/supervisor/offer.h"

/* Call between two runs of the event loop: it surveys. False if there is nothing to offer. */
bool rerun_card_ask(const OfferContext *context, const Terminal *terminal);
