/* A card whose choices grant something, and what happens once it is answered. */
#pragma once

#include "wrapper/supervisor/cards.h"
#include "wrapper/supervisor/grants.h"
#include "wrapper/supervisor/refusals.h"

/* The parts that such a card acts on. */
typedef struct {
    Ending *ending;
    const Policy *policy;
    Reporter *reporter;
    Cards *cards;
    Refusals *refusals;
    Grants *grants;
    Changes *changes;
    const Sandbox *sandbox;
} OfferContext;

typedef struct {
    GrantOrder order;
    bool restarts; /* with the order's entries */
    Answer answer; /* for the programs that wait */
} Choice;

/* Starts zeroed, but for the question's title and subject. */
typedef struct {
    Question question;
    Choice *items;
    size_t count;
    Target host;    /* that it is about; its port is 0 for any other card */
    bool ends_loop; /* the event loop runs only for this card */
} Offer;

/* Takes `text`, and the entries of `choice`. */
void offer_add(Offer *offer, char *text, Choice choice);
/* Adds the choice to start again with this grant, which is called `what`. */
void offer_add_restart(const OfferContext *context, Offer *offer, const Entry *grant,
                       FileId checked, const char *what);
/* Takes the offer; see cards_ask(). */
void offer_ask(const OfferContext *context, Offer offer, int client);
/* Like cards_objection(). Once the command has ended, the sandbox can ask nothing more. */
const char *offer_objection(const OfferContext *context, const char *subject);
