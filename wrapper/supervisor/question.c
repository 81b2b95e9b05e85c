#include "wrapper/supervisor/state.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/text.h"
#include "wrapper/gate/wire.h"

enum {
    MOST_QUESTIONS = 8,
    MOST_LINES = 32,
    MOST_DENIALS = 3,
    /* In milliseconds. */
    QUIET = 500,
    TICK = 1000,
    PATIENCE = 300000,
    PATIENCE_WHEN_ABANDONED = 30000,
    MUTE = 60000,
};

bool questions_have_terminal(const Supervisor *supervisor)
{
    const Job *job = &supervisor->job;
    if (job->relay == NULL || !terminal_is_foreground(job->terminal))
        return false;
    /* Not while a pager or a sibling is using it. */
    return supervisor->questions.shown || (job->has_keyboard ? terminal_is_taken(job->terminal)
                                                             : terminal_is_cooked(job->terminal));
}

const char *questions_objection(const Supervisor *supervisor, const char *subject)
{
    const Questions *questions = &supervisor->questions;
    if (list_has(&questions->denied, subject))
        return _(
            "the user has denied it, and can undo that with scopeshelf allow in another window");
    if (!questions_have_terminal(supervisor) || supervisor->exited)
        return _("there is no terminal to ask on");
    if (questions->count >= MOST_QUESTIONS || clock_milliseconds() < questions->muted_until)
        return _("there have been too many questions");
    return NULL;
}

Choice *question_offer(Question *question, char *text, unsigned does, Answer answer)
{
    PUSH(&question->choices, (Choice){.text = text, .does = does, .answer = answer});
    return &question->choices.items[question->choices.count - 1];
}

static void question_free(Question *question)
{
    EACH(choice, &question->choices) {
        free(choice->text);
        config_free(&choice->grants);
    }
    free(question->choices.items);
    free(question->lines.items);
    free(question->subject);
    free(question->input);
    list_free(&question->notes);
}

static void schedule(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    const int64_t deaf = questions->deaf_until - clock_milliseconds();
    const int64_t wait = deaf > 0 ? deaf + 1 : TICK;
    evtimer_add(questions->tick,
                (&(struct timeval){wait / 1000, (suseconds_t)(wait % 1000 * 1000)}));
}

void questions_draw(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    if (!questions->shown)
        return;
    const Question *question = &questions->items[0];
    const int64_t now = clock_milliseconds();
    Card card = {question->title, question->subject, .selected = questions->selected,
                 .listening = now >= questions->deaf_until};
    if (question->from_inside)
        list_take(&card.notes,
                  question->abandoned
                      ? xstrdup(_("The program has given up waiting."))
                      : xasprintf(_("Waiting for %d s."), (int)((now - question->asked) / 1000)));
    list_extend(&card.notes, &question->notes);
    EACH(choice, &question->choices)
        list_add(&card.choices, choice->text);

    struct winsize size = {0};
    ioctl(supervisor->job.terminal->fd, TIOCGWINSZ, &size);
    autofree char *screen = card_render(
        &card, size.ws_row > 0 ? (CardSize){size.ws_row, size.ws_col} : (CardSize){24, 80},
        &questions->fits);
    terminal_write(supervisor->job.terminal, screen, strlen(screen));
    list_free(&card.notes);
    list_free(&card.choices);
    schedule(supervisor);
}

static void show_next(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    if (questions->shown || questions->count == 0)
        return;
    if ((questions->borrowed_keyboard = !supervisor->job.has_keyboard))
        relay_take_keyboard(supervisor->job.relay, true);
    relay_cover(supervisor->job.relay);
    questions->shown = true;
    questions->selected = 0;
    questions->deaf_until = clock_milliseconds() + QUIET;
    questions_draw(supervisor);
}

static void hide(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    if (!questions->shown)
        return;
    questions->shown = false;
    evtimer_del(questions->tick);
    relay_uncover(supervisor->job.relay);
    if (questions->borrowed_keyboard)
        relay_release_keyboard(supervisor->job.relay);
}

static bool carry_out(Supervisor *supervisor, const Choice *choice, Error *error)
{
    EACH(grant, &choice->grants) {
        if ((choice->does & DOES_GRANT &&
             !grants_add(supervisor, grant, &choice->identity, error)) ||
            (choice->does & DOES_SAVE && !grants_save(supervisor, grant, error)))
            return false;
    }
    if (choice->does & DOES_MUTE)
        supervisor->questions.muted_until = INT64_MAX;
    if (choice->does & DOES_RESTART) {
        config_append(supervisor->launch->again, &choice->grants);
        signals_hang_up(supervisor, SIGHUP);
    }
    return true;
}

static void settle(Supervisor *supervisor, size_t index, const Choice *choice, bool denied)
{
    Questions *questions = &supervisor->questions;
    AUTO(question_free) Question question = questions->items[index];
    memmove(&questions->items[index], &questions->items[index + 1],
            (--questions->count - index) * sizeof question);
    if (index == 0)
        hide(supervisor);

    AUTO(error_free) Error error = {0};
    if (choice != NULL && !carry_out(supervisor, choice, &error)) {
        tell(supervisor, "%s", error.lines.items[0]);
        choice = NULL;
    }
    if (choice != NULL || denied)
        supervisor_log(supervisor, denied ? "denied" : "allowed", question.subject,
                       choice ? choice->text : NULL);
    if (denied && question.from_inside)
        list_add(&questions->denied, question.subject);
    if (question.finish != NULL)
        question.finish(supervisor, &question, denied ? NULL : choice, denied);
    const char *reason = denied   ? _("the user has denied it")
                         : choice ? choice->text
                                  : _("the question was not answered");
    EACH(line, &question.lines)
        control_answer(supervisor, *line, choice ? choice->answer : ANSWER_NO, reason);
}

void questions_review(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    for (size_t i = questions->count; i > 0; i--) {
        const Question *question = &questions->items[i - 1];
        if (question->target.port != 0 &&
            filter_decide(&supervisor->launch->scope->filter, &question->target).outcome ==
                HOST_ALLOWED)
            settle(supervisor, i - 1, &(Choice){.answer = ANSWER_DOMAIN}, false);
        else if (question->from_inside && !(i == 1 && questions->shown) &&
                 (question->abandoned || clock_milliseconds() < questions->muted_until))
            settle(supervisor, i - 1, NULL, false);
    }
    show_next(supervisor);
}

static void deny(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    const int64_t now = clock_milliseconds();
    if (questions->items[0].from_inside) {
        questions->denials = questions->denials > 0 && now - questions->last_denial < MUTE
                                 ? questions->denials + 1
                                 : 1;
        questions->last_denial = now;
    }
    settle(supervisor, 0, NULL, true);
    if (questions->denials == MOST_DENIALS) {
        questions->denials = 0;
        questions->muted_until = MAX(questions->muted_until, now + MUTE);
        tell(supervisor, "%s", _("after three denials in a row, nothing is asked for a minute"));
    }
}

void questions_key(void *context, Keystroke key)
{
    Supervisor *supervisor = context;
    Questions *questions = &supervisor->questions;
    const size_t count = questions->items[0].choices.count;
    const bool was_listening = clock_milliseconds() >= questions->deaf_until;
    if (was_listening && key == KEYSTROKE_PENDING)
        return;

    /* Typing that was not meant for the card, or a terminal's reply, must stop first. */
    if (!was_listening || key <= KEYSTROKE_OTHER) {
        questions->selected = 0;
        questions->deaf_until = clock_milliseconds() + QUIET;
    } else if (key == KEYSTROKE_ESCAPE) {
        deny(supervisor);
    } else if (key == KEYSTROKE_ENTER && questions->selected > 0 && questions->fits) {
        const Choice *choice = &questions->items[0].choices.items[questions->selected - 1];
        questions->denials = 0;
        settle(supervisor, 0, choice, choice->does & DOES_MUTE);
    } else if (key == KEYSTROKE_DOWN || key == KEYSTROKE_UP) {
        questions->selected = key == KEYSTROKE_DOWN     ? questions->selected % count + 1
                              : questions->selected > 1 ? questions->selected - 1
                                                        : count;
    } else if (key >= KEYSTROKE_ONE) {
        questions->selected =
            (size_t)(key - KEYSTROKE_ONE) < count ? (size_t)(key - KEYSTROKE_ONE) + 1 : 0;
    }

    if (!questions->shown)
        questions_review(supervisor);
    else if (was_listening)
        questions_draw(supervisor);
}

static void drop_dead_lines(Question *question)
{
    for (size_t i = question->lines.count; i > 0; i--) {
        if (!wire_has_ended(question->lines.items[i - 1]))
            continue;
        close(question->lines.items[i - 1]);
        question->lines.items[i - 1] = question->lines.items[--question->lines.count];
    }
    if (question->from_inside && question->lines.count == 0 && question->abandoned == 0)
        question->abandoned = clock_milliseconds();
}

/* Output waits behind a card, so one that nobody answers does not stay for ever. */
static void on_tick(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Supervisor *supervisor = context;
    EACH(question, &supervisor->questions)
        drop_dead_lines(question);
    const Question *shown = &supervisor->questions.items[0];
    const int64_t now = clock_milliseconds();
    if (now - shown->asked < PATIENCE &&
        (shown->abandoned == 0 || now - shown->abandoned < PATIENCE_WHEN_ABANDONED)) {
        questions_draw(supervisor);
        return;
    }
    settle(supervisor, 0, NULL, false);
    questions_review(supervisor);
}

bool questions_join(Supervisor *supervisor, const char *subject, int line)
{
    EACH(question, &supervisor->questions) {
        if (!question->from_inside || !text_equal(question->subject, subject))
            continue;
        question->abandoned = 0;
        if (question->lines.count < MOST_LINES)
            PUSH(&question->lines, line);
        else
            control_answer(supervisor, line, ANSWER_NO, _("there have been too many questions"));
        return true;
    }
    return false;
}

void questions_ask(Supervisor *supervisor, Question question, int line)
{
    Questions *questions = &supervisor->questions;
    if (questions->tick == NULL)
        questions->tick = evtimer_new(supervisor->loop, on_tick, supervisor);
    question.asked = clock_milliseconds();
    if ((question.from_inside = line >= 0)) {
        PUSH(&question.lines, line);
        question_offer(&question, xstrdup(_("Deny, and ask nothing more in this shell")), DOES_MUTE,
                       ANSWER_NO);
    }
    PUSH(questions, question);
    show_next(supervisor);
}

void questions_dismiss(Supervisor *supervisor)
{
    while (supervisor->questions.count > 0)
        settle(supervisor, 0, NULL, false);
}

void questions_end(Supervisor *supervisor)
{
    Questions *questions = &supervisor->questions;
    questions_dismiss(supervisor);
    if (questions->tick != NULL)
        event_free(questions->tick);
    free(questions->items);
    list_free(&questions->denied);
}
