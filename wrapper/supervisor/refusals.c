/* What the sandbox has been refused: told once, logged once, and summed up at the end. */
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/denial.h"
#include "wrapper/init/protocol.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_REFUSALS = 200,
    MOST_TOLD = 50,
    MOST_SUMMED_UP = 5,
    MOST_IN_A_FOLDER = 3
};

static bool is_new(const Refusals *refusals, const char *subject)
{
    EACH(known, refusals)
        if (text_equal(known->subject, subject))
            return false;
    return refusals->count < MOST_REFUSALS;
}

static void tell_once(Supervisor *supervisor, const char *line)
{
    if (supervisor->refusals.told++ < MOST_TOLD)
        tell(supervisor, "%s", line);
    else if (supervisor->refusals.told == MOST_TOLD + 1)
        tell(supervisor, _("further refusals, up to %d, are only in scopeshelf log"),
             MOST_REFUSALS);
}

void refusals_host(Supervisor *supervisor, const Target *target, HostOutcome outcome, bool by_user)
{
    const Target rule = target_as_rule(target);
    autofree char *host = target_format(&rule);
    if (!is_new(&supervisor->refusals, host))
        return;
    autofree char *word = text_shell_word(host);
    const bool curable = outcome == HOST_UNLISTED || outcome == HOST_PRIVATE;
    const bool offerable = outcome == HOST_UNLISTED && !by_user && target->port != 0;
    autofree char *cure =
        target->port != 0
            ? xasprintf("--allow-host %s", word)
            : xasprintf(_("--allow-host %s, with :PORT unless that is 80 or 443"), word);
    PUSH(&supervisor->refusals, (Refusal){xstrdup(host), curable ? steal(&cure) : NULL,
                                          offerable ? KEY_ALLOW : KEY_COUNT, xstrdup(host)});
    supervisor_log(supervisor, "refused-host", host, NULL);
    autofree char *line = xasprintf(_("network blocked: %s"), host);
    tell_once(supervisor, line);
}

/* The program may have wanted only the address, so this is a hint and not a refusal. */
void refusals_port(Supervisor *supervisor, const Target *target)
{
    autofree char *line = xasprintf(
        _("%s was looked up, but no allowed port was used; for another, add --allow-host %s:PORT"),
        target->name, target->name);
    tell_once(supervisor, line);
}

void refusals_drop(void *context, Hazard hazard)
{
    Supervisor *supervisor = context;
    if (supervisor->refusals.dropped & 1U << hazard)
        return;
    supervisor->refusals.dropped |= 1U << hazard;
    supervisor_log(supervisor, "dropped", hazard_names[hazard], NULL);
    if (hazard == HAZARD_CLIPBOARD)
        PUSH(&supervisor->refusals, (Refusal){xstrdup(_("the clipboard")),
                                              xstrdup("--enable clipboard"), KEY_COUNT, NULL});
}

static size_t count_beside(const Refusals *refusals, const char *path)
{
    autofree char *folder = path_parent(path);
    size_t count = 0;
    EACH(known, refusals)
        count += known->value != NULL && *known->value == '/' && path_below(known->value, folder);
    return count;
}

static void refuse_path(Supervisor *supervisor, const char *program, const char *path, bool writes)
{
    const Launch *launch = supervisor->launch;
    AUTO(denial_free) Denial denial = {0};
    if (!denial_judge(launch->scope, path, writes, &denial))
        return;
    autofree char *shown = path_abbreviate(denial.path, launch->scope->home);
    autofree char *subject = xasprintf("%s (%s)", shown, writes ? _("to write") : _("to read"));
    autofree char *folder = path_parent(denial.path);
    const bool crowded = !text_equal(folder, launch->scope->home) &&
                         count_beside(&supervisor->refusals, denial.path) >= MOST_IN_A_FOLDER;
    if (crowded || !is_new(&supervisor->refusals, subject))
        return;

    Refusal refusal = {steal(&subject),
                       launch->advisor.flag_for(launch->advisor.context, denial.path), KEY_COUNT,
                       xstrdup(denial.grant ? denial.grant : denial.path)};
    if (refusal.cure == NULL && denial.grant != NULL) {
        autofree char *grant = path_abbreviate(denial.grant, launch->scope->home);
        autofree char *word = text_shell_word(grant);
        refusal.cure = xasprintf("%s%s", word, writes ? "" : ":ro");
        refusal.key = writes ? KEY_WRITABLE : KEY_READ_ONLY;
    }
    PUSH(&supervisor->refusals, refusal);
    supervisor_log(supervisor, writes ? "refused-write" : "refused-read", denial.path, program);
    autofree char *line = writes ? xasprintf(_("%s may not write %s"), program, shown)
                                 : xasprintf(_("%s may not read %s"), program, shown);
    tell_once(supervisor, line);
}

/* The text is the program's name, a slash, and the absolute path. */
static void on_denial(evutil_socket_t fd, short what, void *context)
{
    (void)what;
    Supervisor *supervisor = context;
    automessage message;
    if (!message_receive(fd, &message)) {
        event_del(supervisor->refusals.denials);
    } else if (message.kind == MESSAGE_DENIED) {
        autofree char *program = xstrndup(message.text, strcspn(message.text, "/"));
        refuse_path(supervisor, program, message.text + strlen(program), message.value != 0);
    } else {
        tell(supervisor, _("refused files cannot be reported: %s"), message.text);
    }
}

static void on_overdue(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    hosts_tell_lookups(context);
}

void refusals_begin(Supervisor *supervisor)
{
    Refusals *refusals = &supervisor->refusals;
    const int denials = sandbox_denials(supervisor->sandbox);
    refusals->overdue = evtimer_new(supervisor->loop, on_overdue, supervisor);
    refusals->denials =
        event_new(supervisor->loop, denials, EV_READ | EV_PERSIST, on_denial, supervisor);
    if (denials >= 0)
        event_add(refusals->denials, NULL);
}

void refusals_catch_up(Supervisor *supervisor)
{
    struct pollfd denials = {sandbox_denials(supervisor->sandbox), POLLIN, 0};
    for (int left = MOST_REFUSALS;
         left > 0 && event_pending(supervisor->refusals.denials, EV_READ, NULL) &&
         poll(&denials, 1, 0) > 0;
         left--)
        on_denial(denials.fd, EV_READ, supervisor);
}

static void sum_up(const Refusals *refusals)
{
    AUTO(error_free) Error summary = {0};
    fail(&summary, "%s", _("this was blocked:"));
    for (size_t i = 0; i < refusals->count && i < MOST_SUMMED_UP; i++) {
        const Refusal *refusal = &refusals->items[i];
        if (refusal->cure != NULL)
            advise(&summary, _("%s; to allow it, add %s"), refusal->subject, refusal->cure);
        else
            advise(&summary, "%s", refusal->subject);
    }
    if (refusals->count > MOST_SUMMED_UP)
        advise(&summary, _("and %zu more; see scopeshelf log"), refusals->count - MOST_SUMMED_UP);
    say_error(&summary);
}

void refusals_end(Supervisor *supervisor)
{
    Refusals *refusals = &supervisor->refusals;
    refusals_catch_up(supervisor);
    tell_the_rest(supervisor);
    if (refusals->count > 0 && supervisor->launch->again->count == 0)
        sum_up(refusals);
    autofree char *status = xasprintf("%d", supervisor->status);
    supervisor_log(supervisor, "exit", status, NULL);

    EACH(refusal, refusals) {
        free(refusal->subject);
        free(refusal->cure);
        free(refusal->value);
    }
    free(refusals->items);
    event_free(refusals->overdue);
    event_free(refusals->denials);
    free(supervisor->copy_to_paste);
}
