/* The supervisor's questions to the user, one card at a time. */
#pragma once

#include "banner/card.h"
#include "pty/relay.h"
#include "wrapper/gate/gate.h"
#include "wrapper/scope/scope.h"

struct Supervisor;

enum {
    DOES_GRANT = 1,   /* in the running sandbox */
    DOES_SAVE = 2,    /* in the launcher */
    DOES_RESTART = 4, /* with the grants */
    DOES_MUTE = 8,
};

typedef struct {
    char *text;
    unsigned does;
    Answer answer; /* for those who wait */
    Config grants;
    Identity identity; /* of the path among them, as it was when the user was asked */
} Choice;

typedef struct Question Question;
struct Question {
    const char *title;
    char *subject;
    List notes;
    Target target;
    char *input; /* what was pasted */
    /* Called at the end, with the choice that has been carried out, or NULL. May itself be NULL. */
    void (*finish)(struct Supervisor *supervisor, const Question *question, const Choice *choice,
                   bool denied);
    struct {
        Choice *items;
        size_t count;
    } choices;
    struct {
        int *items;
        size_t count;
    } lines; /* on which programs wait for the Answer */
    bool from_inside;
    int64_t asked;
    int64_t abandoned; /* when the last of them gave up, or 0 */
};

typedef struct {
    Question *items; /* the first is on the screen, if `shown` */
    size_t count;
    bool shown;
    bool fits;
    bool borrowed_keyboard;
    size_t selected;
    int64_t deaf_until;
    int64_t muted_until;
    int64_t last_denial;
    unsigned denials; /* in quick succession */
    List denied;      /* subjects */
    struct event *tick;
} Questions;

/* Why the sandbox cannot ask about this now, translated; or NULL. */
const char *questions_objection(const struct Supervisor *supervisor, const char *subject);
/* Whether a card can be shown at all. */
bool questions_have_terminal(const struct Supervisor *supervisor);
/* Takes `line` if the same is being asked already. */
bool questions_join(struct Supervisor *supervisor, const char *subject, int line);
/* Takes the question, and `line` unless it is negative. */
void questions_ask(struct Supervisor *supervisor, Question question, int line);
/* Takes `text`. The result is valid until the next choice. */
Choice *question_offer(Question *question, char *text, unsigned does, Answer answer);

/* Settles those that the rules now answer or that are no longer asked, and shows the next. */
void questions_review(struct Supervisor *supervisor);
void questions_draw(struct Supervisor *supervisor);
void questions_key(void *context, Keystroke key);
/* Ends all of them unanswered. */
void questions_dismiss(struct Supervisor *supervisor);
void questions_end(struct Supervisor *supervisor);
