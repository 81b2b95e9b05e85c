/* After a failed command: the offer to run it again with what it was refused. */
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_OFFERED = 6
};

static const Origin live = {LAYER_LIVE, NULL};

static void finish_rerun(Supervisor *supervisor, const Question *question, const Choice *choice,
                         bool denied)
{
    (void)question, (void)choice, (void)denied;
    supervisor_finish(supervisor, supervisor->status);
}

static bool may_offer(Supervisor *supervisor, const Refusal *refusal)
{
    AUTO(error_free) Error ignored = {0};
    Identity identity;
    if (refusal->key == KEY_ALLOW || refusal->key == KEY_COUNT)
        return refusal->key == KEY_ALLOW && supervisor->launch->scope->filter.ask;
    return admission_check(supervisor, &(Entry){refusal->key, refusal->value, live}, &identity,
                           &ignored);
}

/* Input from a pipe or a file is used up, and output to one has been closed. */
bool rerun_offer(Supervisor *supervisor)
{
    const Launch *launch = supervisor->launch;
    bool on_terminal = questions_have_terminal(supervisor);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        on_terminal = on_terminal && terminal_is_on(supervisor->job.terminal, fd);
    if (launch->is_shell || supervisor->status == 0 || !on_terminal ||
        clock_milliseconds() < supervisor->questions.muted_until)
        return false;

    refusals_catch_up(supervisor);
    autoconfig grants = {0};
    autolist cures = {0};
    EACH(refusal, &supervisor->refusals) {
        if (grants.count < MOST_OFFERED && may_offer(supervisor, refusal) &&
            list_add_new(&cures, refusal->cure))
            config_add(&grants, refusal->key, refusal->value, live);
    }
    if (grants.count == 0)
        return false;

    Question question = {_("the command has failed, and was refused what these would allow:"),
                         list_join(&cures, " "), .finish = finish_rerun};
    config_append(
        &question_offer(&question, xstrdup(_("Run it again with these")), DOES_RESTART, ANSWER_NO)
             ->grants,
        &grants);
    if (launch->scope->launcher != NULL)
        config_append(&question_offer(&question,
                                      xasprintf(_("Save these in %s, and run it again"),
                                                launch->scope->launcher),
                                      DOES_SAVE | DOES_RESTART, ANSWER_NO)
                           ->grants,
                      &grants);
    questions_ask(supervisor, question, -1);
    return true;
}
