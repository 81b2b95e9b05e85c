/* The card for a web address that a program wants opened in the user's browser. */
#pragma once

#include "wrapper/supervisor/offer.h"
#include "wrapper/supervisor/task.h"

/* Starts the browser in a task of `queue`. Takes the client. */
void url_card_ask(const OfferContext *context, TaskQueue *queue, const char *text, int client);
