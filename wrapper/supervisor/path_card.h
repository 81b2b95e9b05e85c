/* The card that a request for a path raises. */
#pragma once

#include "wrapper/supervisor/offer.h"
#include "wrapper/supervisor/task.h"

/* Checks the path in a task of `queue`. Takes `client`, on which `request` waits. */
void path_card_ask(const OfferContext *context, TaskQueue *queue, const Sandbox *sandbox,
                   const Entry *grant, int client);
