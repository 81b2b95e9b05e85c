#include "wrapper/supervisor/folder_card.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/live.h"
#include "wrapper/supervisor/path_card.h"

enum {
    MAX_SHOWN_BYTES = 400,
    MAX_WAITING = 64
};

typedef struct {
    const OfferContext *context;
    TaskQueue *queue;
    const Sandbox *sandbox;
    char *path; /* real, once it is checked */
    Clients clients;
    bool is_missing;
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

static void check(void *context)
{
    Request *request = context;
    autoresolved resolved = resolve_path(request->path);
    request->is_missing = resolved.error == ENOENT && text_equal(resolved.real, request->path);
}

/* Programs look for their settings and plug-ins in folders that need not exist yet. */
static bool may_offer(const Scope *scope, const char *path)
{
    autofree char *shown = path_abbreviate(path, scope->home);
    const Verdict verdict = scope_decide(scope, path);
    return sandbox_can_change && !scope->read_only_mode && strlen(shown) <= MAX_SHOWN_BYTES &&
           !text_starts(shown, "~/.") && verdict.pending == NULL &&
           (verdict.zone == ZONE_INVISIBLE || verdict.zone == ZONE_READ_ONLY);
}

static void ask(void *context)
{
    Request *request = context;
    const OfferContext *parts = request->context;
    const int client = request->clients.items[0];
    autofree char *subject = path_abbreviate(request->path, parts->policy->scope.home);
    const char *objection = offer_objection(parts, subject);
    if (!request->is_missing) {
        path_card_ask(parts, request->queue, request->sandbox,
                      &(Entry){KEY_WRITABLE, request->path, LIVE_ORIGIN}, client);
    } else if (objection != NULL || !may_offer(&parts->policy->scope, request->path)) {
        control_answer(client, ANSWER_NO,
                       objection ? objection : _("it is missing, or is one that is never offered"));
    } else if (!cards_join(parts->cards, subject, client)) {
        Question question = {_("a program in the sandbox asks for a new folder"), steal(&subject),
                             .on_answer = on_answer, .context = request};
        list_add(&question.choices, _("Create it, and allow writing there for this shell"));
        free(request->clients.items);
        request->clients = (Clients){0};
        cards_ask(parts->cards, question, client);
        return;
    }
    request_free(request);
}

void folder_card_ask(const OfferContext *context, TaskQueue *queue, const Sandbox *sandbox,
                     const char *path, int client)
{
    if (*path != '/' || task_queue_length(queue) >= MAX_WAITING) {
        control_answer(client, ANSWER_NO, _("there have been too many questions"));
        return;
    }
    Request *request = NEW(Request, context, queue, sandbox, .path = xstrdup(path));
    PUSH(&request->clients, client);
    task_queue_add(queue, (Task){NULL, check, ask, request});
}
