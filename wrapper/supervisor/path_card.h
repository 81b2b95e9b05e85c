/* The card for a path that a program requests, or has tried to open. */
#pragma once

#include "wrapper/supervisor/offer.h"
#include "wrapper/supervisor/task.h"

typedef struct {
    int client;          /* on which the program waits */
    const char *program; /* may be NULL */
    /* Set if a call is held, which has less time than a request. Called when that has run out. */
    void (*on_unanswered)(void *context);
    void *context;
} Asker;

/* Checks the path in a task of `queue`. Takes the client. */
void path_card_ask(const OfferContext *context, TaskQueue *queue, const Entry *grant, Asker asker);
