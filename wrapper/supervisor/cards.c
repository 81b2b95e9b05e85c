#include "wrapper/supervisor/cards.h"

#include <sys/ioctl.h>

#include "banner/card.h"
#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/text.h"
#include "pty/attention.h"
#include "wrapper/gate/socket.h"

enum {
    MAX_QUESTIONS = 8,
    MAX_CLIENTS = 32,
    MAX_DENIALS = 3,
    /* In milliseconds. */
    QUIET = 500,
    TICK = 1000,
    TIMEOUT = 300000,
    TIMEOUT_OF_HELD_CALL = 60000,
    TIMEOUT_WHEN_ABANDONED = 30000,
    MUTE = 60000,
};

typedef struct {
    Question question;
    bool from_inside; /* then its last choice denies, and mutes all further questions */
    int64_t asked;
    int64_t abandoned; /* when the last of its clients gave up, or 0 */
} Queued;

struct Cards {
    const Job *job;
    Reporter *reporter;
    const char *label;
    const List *environment;
    struct event *tick;
    Queued *items; /* the first is on the screen, if `shown` */
    size_t count;
    bool shown;
    bool written; /* the terminal has taken it */
    bool fits;
    bool borrowed_keyboard;
    size_t selected;
    int64_t deaf_until;
    int64_t muted_until;
    int64_t last_denial;
    unsigned denials; /* in quick succession */
    List denied;      /* subjects */
};

bool cards_have_terminal(const Cards *cards)
{
    return cards->shown ? terminal_is_foreground(job_terminal(cards->job))
                        : job_can_lend_terminal(cards->job);
}

const char *cards_waiting(const Cards *cards)
{
    return cards->shown ? cards->items[0].question.subject : NULL;
}

bool cards_are_muted(const Cards *cards)
{
    return clock_milliseconds() < cards->muted_until;
}

const char *cards_objection(const Cards *cards, const char *subject)
{
    if (list_has(&cards->denied, subject))
        return _(
            "the user has denied it, and can undo that with scopeshelf allow in another window");
    if (!cards_have_terminal(cards))
        return _("there is no terminal to ask on");
    if (cards->count >= MAX_QUESTIONS || cards_are_muted(cards))
        return _("there have been too many questions");
    return NULL;
}

void cards_forget_denial(Cards *cards, const char *subject)
{
    list_remove(&cards->denied, subject);
}

static bool is_listening(const Cards *cards)
{
    return cards->written && clock_milliseconds() >= cards->deaf_until;
}

void cards_draw(Cards *cards)
{
    if (!cards->shown)
        return;
    const Queued *first = &cards->items[0];
    const int64_t now = clock_milliseconds();
    autolist notes = {0};
    if (first->abandoned != 0)
        list_add(&notes, _("The program has given up waiting."));
    else if (first->from_inside)
        list_take(&notes, xasprintf(_("Waiting for %d s."), (int)((now - first->asked) / 1000)));
    list_extend(&notes, &first->question.notes);
    const Card card = {first->question.title,   first->question.subject, notes,
                       first->question.choices, cards->selected,         is_listening(cards)};

    struct winsize size = {0};
    ioctl(job_terminal(cards->job)->fd, TIOCGWINSZ, &size);
    autofree char *drawing = card_render(
        &card, size.ws_row > 0 ? (CardSize){size.ws_row, size.ws_col} : (CardSize){24, 80},
        &cards->fits);
    output_draw_overlay(job_output(cards->job), drawing);
    const int64_t wait = cards->deaf_until > now ? cards->deaf_until - now + 1 : TICK;
    evtimer_add(cards->tick, (&(struct timeval){wait / 1000, (suseconds_t)(wait % 1000 * 1000)}));
}

static void hide(Cards *cards)
{
    if (!cards->shown)
        return;
    cards->shown = false;
    evtimer_del(cards->tick);
    output_signal(job_output(cards->job), attention_end(cards->environment));
    output_hide_overlay(job_output(cards->job));
    input_divert(job_input(cards->job), NULL, NULL);
    if (cards->borrowed_keyboard)
        input_release_keyboard(job_input(cards->job));
}

static void settle(Cards *cards, size_t index, int answer, const char *denial_text)
{
    Queued ended = cards->items[index];
    Question *question = &ended.question;
    memmove(&cards->items[index], &cards->items[index + 1],
            (--cards->count - index) * sizeof ended);
    if (index == 0)
        hide(cards);
    if (answer == CARD_DENIED)
        reporter_log(cards->reporter, "denied", question->subject, denial_text);
    if (answer == CARD_DENIED && ended.from_inside)
        list_add(&cards->denied, question->subject);
    question->on_answer(question, answer);
    EACH(client, &question->clients)
        reporter_answer(cards->reporter, *client, ANSWER_NO,
                        answer == CARD_DENIED ? _("the user has denied it")
                                              : _("the question was not answered"));
    free(question->clients.items);
    free(question->subject);
    list_free(&question->notes);
    list_free(&question->choices);
}

static void deny(Cards *cards)
{
    const int64_t now = clock_milliseconds();
    if (cards->items[0].from_inside) {
        cards->denials = now - cards->last_denial < MUTE ? cards->denials + 1 : 1;
        cards->last_denial = now;
    }
    settle(cards, 0, CARD_DENIED, NULL);
    if (cards->denials == MAX_DENIALS) {
        cards->denials = 0;
        cards->muted_until = MAX(cards->muted_until, now + MUTE);
        reporter_tell(cards->reporter, "%s",
                      _("after three denials in a row, nothing is asked for a minute"));
    }
}

static void choose(Cards *cards)
{
    const List *choices = &cards->items[0].question.choices;
    cards->denials = 0;
    if (cards->items[0].from_inside && cards->selected == choices->count) {
        cards->muted_until = INT64_MAX;
        settle(cards, 0, CARD_DENIED, choices->items[choices->count - 1]);
    } else {
        settle(cards, 0, (int)cards->selected - 1, NULL);
    }
}

static void on_key(void *context, Keystroke key)
{
    Cards *cards = context;
    const size_t count = cards->items[0].question.choices.count;
    const bool was_listening = is_listening(cards);
    if (was_listening && key == KEYSTROKE_PENDING)
        return;
    /* Typing that was not meant for the card, or a terminal's reply, must stop first. */
    if (!was_listening || key == KEYSTROKE_REPLY || key == KEYSTROKE_OTHER) {
        cards->selected = 0;
        cards->deaf_until = clock_milliseconds() + QUIET;
    } else if (key == KEYSTROKE_ESCAPE) {
        deny(cards);
    } else if (key == KEYSTROKE_ENTER && cards->selected > 0 && cards->fits) {
        choose(cards);
    } else if (key == KEYSTROKE_DOWN) {
        cards->selected = cards->selected % count + 1;
    } else if (key == KEYSTROKE_UP) {
        cards->selected = cards->selected > 1 ? cards->selected - 1 : count;
    } else if (key != KEYSTROKE_ENTER) {
        const size_t number = (size_t)(key - KEYSTROKE_ONE) + 1;
        cards->selected = number <= count ? number : 0;
    }
    if (!cards->shown)
        cards_review(cards);
    else if (was_listening)
        cards_draw(cards);
}

/* On a stalled terminal the user cannot see a card yet, so its quiet time begins only here. */
static void on_written(void *context)
{
    Cards *cards = context;
    cards->written = true;
    cards->deaf_until = clock_milliseconds() + QUIET;
    cards_draw(cards);
}

static void show_next(Cards *cards)
{
    if (cards->shown || cards->count == 0)
        return;
    if ((cards->borrowed_keyboard = !job_has_keyboard(cards->job)))
        input_take_keyboard(job_input(cards->job), true);
    output_show_overlay(job_output(cards->job));
    autofree char *text =
        xasprintf(_("%s asks: %s"), cards->label, cards->items[0].question.subject);
    autofree char *signals = attention_begin(cards->environment, text, cards->items[0].from_inside);
    output_signal(job_output(cards->job), signals);
    input_divert(job_input(cards->job), on_key, cards);
    cards->shown = true;
    cards->written = false;
    cards->selected = 0;
    cards_draw(cards);
    output_flush(job_output(cards->job), on_written, cards);
}

void cards_review(Cards *cards)
{
    for (size_t i = cards->count; i > 0; i--) {
        const Queued *queued = &cards->items[i - 1];
        if (queued->question.is_obsolete != NULL && queued->question.is_obsolete(&queued->question))
            settle(cards, i - 1, CARD_OBSOLETE, NULL);
        else if (queued->from_inside && !(i == 1 && cards->shown) &&
                 (queued->abandoned || cards_are_muted(cards)))
            settle(cards, i - 1, CARD_UNANSWERED, NULL);
    }
    show_next(cards);
}

static void close_dead_clients(Queued *queued)
{
    Clients *clients = &queued->question.clients;
    for (size_t i = clients->count; i > 0; i--) {
        if (!socket_has_ended(clients->items[i - 1]))
            continue;
        close(clients->items[i - 1]);
        clients->items[i - 1] = clients->items[--clients->count];
    }
    if (queued->from_inside && clients->count == 0 && queued->abandoned == 0)
        queued->abandoned = clock_milliseconds();
}

/* Output waits behind a card, so one that nobody answers does not stay for ever. */
static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Cards *cards = context;
    EACH(queued, cards)
        close_dead_clients(queued);
    const Queued *first = &cards->items[0];
    const int64_t now = clock_milliseconds();
    const Question *question = &first->question;
    const bool is_overdue =
        now - first->asked >= (question->on_timeout ? TIMEOUT_OF_HELD_CALL : TIMEOUT);
    if (!is_overdue &&
        (first->abandoned == 0 ||
         (question->on_timeout == NULL && now - first->abandoned < TIMEOUT_WHEN_ABANDONED))) {
        cards_draw(cards);
        return;
    }
    if (is_overdue && question->on_timeout != NULL) {
        question->on_timeout(question->timeout_context);
        for (size_t i = cards->count - 1; i > 0; i--)
            if (cards->items[i].question.on_timeout != NULL)
                settle(cards, i, CARD_UNANSWERED, NULL);
    }
    settle(cards, 0, CARD_UNANSWERED, NULL);
    cards_review(cards);
}

bool cards_join(Cards *cards, const char *subject, int client)
{
    EACH(queued, cards) {
        if (!queued->from_inside || !text_equal(queued->question.subject, subject))
            continue;
        queued->abandoned = 0;
        if (queued->question.clients.count < MAX_CLIENTS)
            PUSH(&queued->question.clients, client);
        else
            reporter_answer(cards->reporter, client, ANSWER_NO,
                            _("there have been too many questions"));
        return true;
    }
    return false;
}

void cards_ask(Cards *cards, Question question, int client)
{
    if (client >= 0) {
        PUSH(&question.clients, client);
        list_add(&question.choices, _("Deny, and ask nothing more in this shell"));
    }
    PUSH(cards, (Queued){question, client >= 0, .asked = clock_milliseconds()});
    show_next(cards);
}

void cards_dismiss(Cards *cards)
{
    while (cards->count > 0)
        settle(cards, 0, CARD_UNANSWERED, NULL);
}

Cards *cards_new(struct event_base *loop, const Job *job, Reporter *reporter, const char *label,
                 const List *environment)
{
    Cards *cards = NEW(Cards, job, reporter, label, .environment = environment);
    cards->tick = evtimer_new(loop, on_tick, cards);
    return cards;
}

void cards_free(Cards *cards)
{
    event_free(cards->tick);
    list_free(&cards->denied);
    free(cards->items);
    free(cards);
}
