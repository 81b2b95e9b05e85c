#include "wrapper/supervisor/git_detach.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"
#include "wrapper/policy/live.h"

enum {
    MAX_WAITING = 64
};

typedef struct {
    const OfferContext *context;
    int client;
    char *from;
    char *to; /* NULL to delete */
    Watched *watched;
    bool is_grant; /* `from` is */
    int error;
} Request;

static size_t waiting;

static void conclude(void *context)
{
    autofree Request *request = context;
    autofree char *number = xasprintf("%d", request->error);
    control_answer(request->client, request->error == 0 ? ANSWER_YES : ANSWER_NO, number);
    free(request->from);
    free(request->to);
    waiting--;
}

static void remove_folder(void *context)
{
    Request *request = context;
    autoclose int parent = beneath_open_parent(request->from);
    request->error = unlinkat(parent, path_name(request->from), AT_REMOVEDIR) == 0 ? 0 : errno;
}

static void on_revoked(void *context, const Error *error)
{
    (void)error;
    Request *request = context;
    if (request->to == NULL)
        changes_borrow(request->context->changes, &request->watched,
                       (Task){NULL, remove_folder, conclude, request});
    else
        conclude(request);
}

/* The mount of a deleted folder can no longer be taken away, so a grant is revoked first. */
static void run(void *context)
{
    Request *request = context;
    if (request->is_grant && request->to == NULL) {
        autolist names = folder_list(request->from, DT_UNKNOWN);
        request->error = !watched_may_delete(request->watched, request->from) ? EBUSY
                         : names.count > 0                                    ? ENOTEMPTY
                                                                              : 0;
    } else {
        request->error = watched_detach(request->watched, request->from, request->to) ? 0 : errno;
    }
}

static void finish(void *context)
{
    Request *request = context;
    const OfferContext *parts = request->context;
    Entry grant = {KEY_WRITABLE, request->from, LIVE_ORIGIN};
    if (request->error == 0 && request->is_grant)
        grants_change(parts->grants, &(GrantOrder){GRANTS_REVOKE, .entries = {&grant, 1}},
                      on_revoked, request);
    else
        conclude(request);
}

void git_detach_serve(const OfferContext *context, const char *paths, int client)
{
    const char *gap = strstr(paths, "//");
    if (gap == NULL || waiting == MAX_WAITING) {
        control_answer(client, ANSWER_NO, NULL);
        return;
    }
    waiting++;
    Request *request = NEW(Request, context, client, xstrndup(paths, (size_t)(gap - paths)),
                           .to = gap[2] != '\0' ? xstrdup(gap + 2) : NULL);
    EACH(rule, &context->policy->scope.rules)
        request->is_grant |=
            rule->purpose == PURPOSE_GRANT && text_equal(rule->path, request->from);
    changes_borrow(context->changes, &request->watched, (Task){NULL, run, finish, request});
}
