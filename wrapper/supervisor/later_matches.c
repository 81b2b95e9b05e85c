#include "wrapper/supervisor/later_matches.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/supervisor/task.h"
#include "wrapper/watch/arrivals.h"

enum {
    MAX_TOLD = 5,
    MAX_SOCKET_FOLDERS = 8192
};

static const struct timeval polling_interval = {1, 0};

struct LaterMatches {
    const OfferContext *context;
    Arrivals *arrivals;
    TaskQueue *scans;
    struct event *due;
    Matches found; /* these three belong to the task */
    List real_paths;
    bool is_complete;
    bool has_ended;
    List told;
    Patterns granted; /* in which sockets are looked for */
};

static void run_scan(void *context)
{
    LaterMatches *later = context;
    later->is_complete = arrivals_scan(later->arrivals, &later->found);
    list_free(&later->real_paths);
    EACH(match, &later->found) {
        char *real = file_real_path(match->path);
        list_take(&later->real_paths, real ? real : xstrdup(match->path));
    }
}

static void on_blocked(void *context, const Error *error)
{
    (void)context, (void)error;
}

static void block(LaterMatches *later, const Match *match)
{
    const OfferContext *context = later->context;
    autofree char *shown = path_abbreviate(match->path, context->policy->scope.home);
    Entry entry = {KEY_BLOCKED, match->path, match->pattern->origin};
    grants_change(context->grants,
                  &(GrantOrder){GRANTS_BLOCK, {&entry, 1}, .pattern = match->pattern->text},
                  on_blocked, NULL);
    reporter_log(context->reporter, "blocked", match->path, match->pattern->text);
    if (later->told.count < MAX_TOLD && list_add_new(&later->told, shown))
        reporter_tell(context->reporter, _("%s matches %s, and is blocked from now on"), shown,
                      match->pattern->text);
}

static void block_socket(const LaterMatches *later, const Match *match)
{
    Entry entry = {KEY_BLOCKED, match->path, {.layer = LAYER_LIVE}};
    grants_change(later->context->grants, &(GrantOrder){GRANTS_BLOCK, .entries = {&entry, 1}},
                  on_blocked, NULL);
}

static void finish_socket_scan(void *context)
{
    LaterMatches *later = context;
    EACH(match, &later->found)
        if (!later->has_ended)
            block_socket(later, match);
    if (!later->is_complete && list_add_new(&later->told, ""))
        reporter_tell(
            later->context->reporter, "%s",
            _("your inotify limits are reached, so a socket that a program outside binds in a grant stays open"));
    matches_free(&later->found);
    event_add(later->due, NULL);
}

static void finish_scan(void *context)
{
    LaterMatches *later = context;
    const Scope *scope = &later->context->policy->scope;
    Ending *ending = later->context->ending;
    size_t count = 0;
    EACH(rule, &scope->rules)
        count += rule->pattern != NULL;
    for (size_t i = 0; i < later->found.count && !later->has_ended; i++)
        if (zone_is_readable(scope_decide(scope, later->real_paths.items[i]).zone) &&
            ++count <= PATTERNS_MAX_MATCHES)
            block(later, &later->found.items[i]);
    if (!later->has_ended && MAX(count, later->found.count) > PATTERNS_MAX_MATCHES) {
        matches_refuse(ending->error);
        ending_set(ending, STATUS_FAILURE);
    }
    matches_free(&later->found);
    event_add(later->due, later->is_complete ? NULL : &polling_interval);
}

static void on_due(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    LaterMatches *later = context;
    task_queue_add(later->scans,
                   (Task){NULL, run_scan,
                          later->found.wants_socket ? finish_socket_scan : finish_scan, later});
}

static LaterMatches *start(LaterMatches *later)
{
    struct event_base *loop = later->context->ending->loop;
    const int fd = arrivals_descriptor(later->arrivals);
    later->scans = task_queue_new(loop);
    later->due = event_new(loop, fd, fd >= 0 ? EV_READ : 0, on_due, later);
    on_due(fd, 0, later);
    return later;
}

LaterMatches *later_matches_new(const OfferContext *context)
{
    const Patterns *patterns = &context->policy->scope.patterns;
    Arrivals *arrivals = patterns->count > 0 ? arrivals_open(0) : NULL;
    return arrivals ? start(NEW(LaterMatches, context, arrivals, .found.patterns = patterns))
                    : NULL;
}

static bool is_foreign(const void *sandbox, const char *path)
{
    return sandbox_socket_is_foreign(sandbox, path);
}

LaterMatches *later_sockets_new(const OfferContext *context)
{
    const Scope *scope = &context->policy->scope;
    Arrivals *arrivals =
        context->policy->backend.exposes_sockets ? arrivals_open(MAX_SOCKET_FOLDERS) : NULL;
    if (arrivals == NULL)
        return NULL;
    LaterMatches *later = NEW(LaterMatches, context, .arrivals = arrivals);
    EACH(rule, &scope->rules)
        if ((rule->purpose == PURPOSE_WORKSPACE || rule->purpose == PURPOSE_WORKTREE ||
             (rule->purpose == PURPOSE_GRANT && rule->origin.layer != LAYER_BUILT_IN)) &&
            rule->file_id.kind == KIND_FOLDER && !path_within(scope->home, rule->path))
            PUSH(&later->granted, (Pattern){.root = intern(rule->path)});
    later->found =
        (Matches){&later->granted, .wants_socket = is_foreign, .chooser = context->sandbox};
    return start(later);
}

void later_matches_free(LaterMatches *later)
{
    if (later == NULL)
        return;
    later->has_ended = true;
    arrivals_cancel(later->arrivals);
    task_queue_free(later->scans);
    event_free(later->due);
    arrivals_close(later->arrivals);
    list_free(&later->real_paths);
    list_free(&later->told);
    free(later->granted.items);
    free(later);
}
