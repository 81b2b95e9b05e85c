#include "wrapper/supervisor/folder_card.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/live.h"

enum {
    MAX_SHOWN_BYTES = 400
};

typedef struct {
    const OfferContext *context;
    TaskQueue *queue;
    char *path; /* real */
    Clients clients;
    List created; /* from the top down */
    FileId file_id;
    Error error;
} Request;

static void request_free(Request *request)
{
    free(request->path);
    free(request->clients.items);
    list_free(&request->created);
    error_free(&request->error);
    free(request);
}

static void conclude(void *context)
{
    Request *request = context;
    const char *cause = request->error.lines.count > 0 ? request->error.lines.items[0] : NULL;
    EACH(client, &request->clients)
        reporter_answer(request->context->reporter, *client, cause ? ANSWER_NO : ANSWER_YES, cause);
    request_free(request);
}

static void remove_created(const Request *request)
{
    for (size_t i = request->created.count; i-- > 0;) {
        autoclose int parent = beneath_open_parent(request->created.items[i]);
        unlinkat(parent, path_name(request->created.items[i]), AT_REMOVEDIR);
    }
}

static void on_granted(void *context, const Error *error)
{
    Request *request = context;
    list_extend(&request->error.lines, &error->lines);
    if (error->lines.count > 0)
        remove_created(request);
    else
        reporter_log(request->context->reporter, "allowed", request->path, NULL);
    conclude(request);
}

static bool create_with_parents(Request *request, const char *path)
{
    autofree char *above = path_parent(path);
    if (git_is_absent(above) && !create_with_parents(request, above))
        return false;
    autoclose int parent = beneath_open_parent(path);
    struct stat status;
    if (parent < 0 || mkdirat(parent, path_name(path), 0777) != 0 ||
        fstatat(parent, path_name(path), &status, AT_SYMLINK_NOFOLLOW) != 0)
        return fail(&request->error, _("cannot create %s: %s"), path, translate_errno(errno));
    list_add(&request->created, path);
    request->file_id = file_id_of(&status);
    return true;
}

static void create(void *context)
{
    Request *request = context;
    if (!create_with_parents(request, request->path))
        remove_created(request);
}

/* This makes all the checks of a live grant, which need the folder to exist. */
static void grant(void *context)
{
    Request *request = context;
    Entry entry = {KEY_WRITABLE, request->path, LIVE_ORIGIN};
    const GrantOrder order = {
        GRANTS_ALLOW | GRANTS_BY_CARD, {&entry, 1}, .checked = request->file_id};
    if (request->error.lines.count > 0)
        conclude(request);
    else
        grants_change(request->context->grants, &order, on_granted, request);
}

static void on_answer(Question *question, int answer)
{
    Request *request = question->context;
    if (answer < 0) {
        request_free(request);
        return;
    }
    request->clients = question->clients;
    question->clients = (Clients){0};
    task_queue_add(request->queue, (Task){NULL, create, grant, request});
}

/* Programs look for their settings and plug-ins in folders that need not exist yet. */
static bool may_offer(const Scope *scope, const char *path)
{
    autofree char *shown = path_abbreviate(path, scope->home);
    const Verdict verdict = scope_decide(scope, path);
    return !scope->read_only_mode && strlen(shown) <= MAX_SHOWN_BYTES &&
           !text_starts(shown, "~/.") && verdict.pending == NULL &&
           (verdict.zone == ZONE_INVISIBLE || verdict.zone == ZONE_READ_ONLY);
}

void folder_card_ask(const OfferContext *context, TaskQueue *queue, const char *path, int client)
{
    const Scope *scope = &context->policy->scope;
    autofree char *subject = path_abbreviate(path, scope->home);
    const char *objection = may_offer(scope, path)
                                ? offer_objection(context, subject)
                                : _("it does not exist, and cannot be created there");
    if (cards_join(context->cards, subject, client))
        return;
    if (objection != NULL) {
        control_answer(client, ANSWER_NO, objection);
        return;
    }
    Question question = {_("a program in the sandbox asks for a new folder"), steal(&subject),
                         .on_answer = on_answer,
                         .context = NEW(Request, context, queue, .path = xstrdup(path))};
    list_add(&question.choices, _("Create it, and allow writing there for this shell"));
    cards_ask(context->cards, question, client);
}
