#include "wrapper/supervisor/path_card.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/live.h"
#include "wrapper/supervisor/folder_card.h"

enum {
    MAX_SHOWN_BYTES = 400,
    MAX_WAITING = 64
};

typedef struct {
    char *path; /* real */
    bool may_offer;
    bool is_live; /* it needs no restart */
    FileId file_id;
} Option;

typedef struct {
    const OfferContext *context;
    TaskQueue *queue;
    Key key;
    char *asked;
    Asker asker;
    char *program;
    Scope scope; /* the running one, copied for the task */
    bool can_ask;
    Option itself;
    Option parent;
    bool is_missing;
} Request;

static bool is_granted(const Request *request, const Scope *scope, const char *path)
{
    const Zone zone = scope_decide(scope, path).zone;
    return request->key == KEY_WRITABLE ? zone_is_writable(zone) : zone_is_readable(zone);
}

static void check_option(const Request *request, Option *option)
{
    AUTO(error_free) Error ignored = {0};
    autoproposal proposal = {0};
    option->may_offer =
        policy_propose(request->context->policy, &request->scope,
                       &(Entry){request->key, option->path, LIVE_ORIGIN}, &proposal, &ignored);
    option->is_live =
        option->may_offer && sandbox_can_change(request->context->sandbox, &proposal.next);
    option->file_id = proposal.file_id;
}

static void prepare(void *context)
{
    Request *request = context;
    request->scope = scope_copy_paths(&request->context->policy->scope);
    request->can_ask = offer_objection(request->context, "") == NULL;
}

static void check(void *context)
{
    Request *request = context;
    autoresolved resolved = resolve_path(request->asked);
    autofree char *shown = path_abbreviate(resolved.real, request->scope.home);
    request->itself.path = xstrdup(resolved.real);
    request->parent.path = path_parent(resolved.real);
    request->is_missing = resolved.file_id.kind == KIND_MISSING;
    if (request->can_ask && strlen(shown) <= MAX_SHOWN_BYTES)
        check_option(request, &request->itself);
    if (request->itself.may_offer)
        check_option(request, &request->parent);
}

static void add_choice(Offer *offer, const Entry *grant, const Option *option, unsigned actions,
                       char *text)
{
    Choice choice = {{actions, .checked = option->file_id},
                     .answer = actions & GRANTS_ALLOW ? ANSWER_YES : ANSWER_NO};
    config_add(&choice.order.entries, grant->key, grant->value, grant->origin);
    offer_add(offer, text, choice);
}

static void add_choices(const Request *request, Offer *offer, const Option *option,
                        const char *what)
{
    const char *launcher = request->context->policy->scope.launcher;
    const Entry grant = {request->key, option->path, LIVE_ORIGIN};
    if (!option->may_offer)
        return;
    if (option->is_live)
        add_choice(offer, &grant, option, GRANTS_ALLOW,
                   xasprintf(_("Allow %s for this shell"), what));
    else
        offer_add_restart(request->context, offer, &grant, option->file_id, what);
    if (launcher != NULL && option->is_live)
        add_choice(offer, &grant, option, GRANTS_ALLOW | GRANTS_SAVE,
                   xasprintf(_("Allow %s, and save that in %s"), what, launcher));
    else if (launcher != NULL)
        add_choice(offer, &grant, option, GRANTS_SAVE,
                   xasprintf(_("Save %s in %s, for the next start"), what, launcher));
}

/* A program that wants to write is told no, and can then read. */
static void add_reading_instead(const Request *request, Offer *offer)
{
    Choice choice = {{GRANTS_ALLOW, .checked = request->itself.file_id}, .answer = ANSWER_NO};
    config_add(&choice.order.entries, KEY_READ_ONLY, request->itself.path, LIVE_ORIGIN);
    offer_add(offer, xstrdup(_("Allow only reading this path")), choice);
}

static void ask(const Request *request, char *subject)
{
    Offer offer = {.question = {request->key == KEY_WRITABLE
                                    ? _("a program in the sandbox asks to read and WRITE")
                                    : _("a program in the sandbox asks to read"),
                                .subject = subject}};
    autofree char *parent = path_abbreviate(request->parent.path, request->scope.home);
    autofree char *all = xasprintf(_("all of %s"), parent);
    add_choices(request, &offer, &request->itself, _("this path"));
    add_choices(request, &offer, &request->parent, all);
    if (request->key == KEY_WRITABLE &&
        !zone_is_readable(scope_decide(&request->scope, request->itself.path).zone))
        add_reading_instead(request, &offer);
    offer.question.on_timeout = request->asker.on_unanswered;
    offer.question.timeout_context = request->asker.context;
    if (request->program != NULL)
        list_take(&offer.question.notes,
                  xasprintf(_("The program calls itself %s."), request->program));
    if (!text_equal(request->asked, request->itself.path))
        list_add(&offer.question.notes,
                 _("It was asked for under another name, which leads here."));
    offer_ask(request->context, offer, request->asker.client);
}

static void answer(const Request *request)
{
    const OfferContext *context = request->context;
    /* A path with links counts as hidden: where it leads depends on folders that may be. */
    if (text_equal(request->asked, request->itself.path) &&
        is_granted(request, &context->policy->scope, request->asked)) {
        control_answer(request->asker.client, ANSWER_YES, NULL);
        return;
    }
    autofree char *shown = path_abbreviate(request->itself.path, request->scope.home);
    autofree char *subject = xasprintf(
        "%s (%s)", shown, request->key == KEY_WRITABLE ? _("to read and write") : _("to read"));
    if (cards_join(context->cards, subject, request->asker.client))
        return;
    const char *objection = offer_objection(context, subject);
    const bool is_blocked =
        scope_decide(&request->scope, request->itself.path).zone == ZONE_BLOCKED;
    if (objection == NULL && request->is_missing && !is_blocked && request->key == KEY_WRITABLE) {
        folder_card_ask(context, request->queue, request->itself.path, request->asker.client);
        return;
    }
    if (objection == NULL && !request->itself.may_offer)
        objection = is_blocked            ? _("it is blocked, and a blocked path is never offered")
                    : request->is_missing ? _("it does not exist")
                                          : _("it can be granted only at a start, if at all");
    if (objection != NULL)
        control_answer(request->asker.client, ANSWER_NO, objection);
    else
        ask(request, steal(&subject));
}

static void finish(void *context)
{
    autofree Request *request = context;
    answer(request);
    scope_free(&request->scope);
    free(request->asked);
    free(request->program);
    free(request->itself.path);
    free(request->parent.path);
}

void path_card_ask(const OfferContext *context, TaskQueue *queue, const Entry *grant, Asker asker)
{
    if (task_queue_length(queue) >= MAX_WAITING)
        control_answer(asker.client, ANSWER_NO, _("there have been too many questions"));
    else
        task_queue_add(queue, (Task){prepare, check, finish,
                                     NEW(Request, context, queue, grant->key, xstrdup(grant->value),
                                         asker, .program = xstrdup(asker.program))});
}
