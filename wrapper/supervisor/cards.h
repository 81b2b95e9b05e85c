/* Questions to the user, one card at a time. A card gives an answer, and its owner acts on it. */
#pragma once

#include "base/list.h"
#include "wrapper/supervisor/reporter.h"

typedef struct Cards Cards;

/* An answer is the index of a choice, or one of these. */
enum {
    CARD_DENIED = -1,
    CARD_UNANSWERED = -2,
    CARD_OBSOLETE = -3
};

/* The sockets on which programs wait for an Answer. */
typedef struct {
    int *items;
    size_t count;
} Clients;

typedef struct Question Question;
struct Question {
    const char *title;
    char *subject;
    List notes;
    List choices;
    /* Called once. The clients that it does not take out of the question are refused. */
    void (*on_answer)(Question *question, int answer);
    bool (*is_obsolete)(const Question *question); /* may be NULL */
    void *context;
    /* If set, the question ends after a minute, or as soon as nobody waits. Called for the first.
     */
    void (*on_timeout)(void *context);
    void *timeout_context;
    Clients clients;
};

/* `environment` tells which terminal this is. */
Cards *cards_new(struct event_base *loop, const Job *job, Reporter *reporter, const char *label,
                 const List *environment);
void cards_free(Cards *cards);

/* Whether a card can be shown at all. */
bool cards_have_terminal(const Cards *cards);
/* Why the sandbox cannot ask about this now, translated; or NULL. */
const char *cards_objection(const Cards *cards, const char *subject);
/* The subject of the card that is shown, or NULL. */
const char *cards_waiting(const Cards *cards);
/* Whether the user has made the questions stop. */
bool cards_are_muted(const Cards *cards);
/* Lets the sandbox ask again about what the user has denied. */
void cards_forget_denial(Cards *cards, const char *subject);

/* Takes `client` if the same is being asked already. */
bool cards_join(Cards *cards, const char *subject, int client);
/* Takes the question, and the `client` that asks it from inside; -1 for a question of our own. */
void cards_ask(Cards *cards, Question question, int client);
/* Ends the questions that are obsolete or that nobody waits for, and shows the next. */
void cards_review(Cards *cards);
void cards_draw(Cards *cards);
/* Ends all of them unanswered. */
void cards_dismiss(Cards *cards);
