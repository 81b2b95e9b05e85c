#include "wrapper/supervisor/later_matches.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/supervisor/task.h"
#include "wrapper/watch/arrivals.h"

enum {
    MAX_TOLD = 5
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
    task_queue_add(later->scans, (Task){NULL, run_scan, finish_scan, later});
}

LaterMatches *later_matches_new(const OfferContext *context)
{
    const Patterns *patterns = &context->policy->scope.patterns;
    Arrivals *arrivals = patterns->count > 0 ? arrivals_open() : NULL;
    if (arrivals == NULL)
        return NULL;
    struct event_base *loop = context->ending->loop;
    LaterMatches *later =
        NEW(LaterMatches, context, arrivals, task_queue_new(loop), .found.patterns = patterns);
    const int fd = arrivals_descriptor(arrivals);
    later->due = event_new(loop, fd, fd >= 0 ? EV_READ : 0, on_due, later);
    on_due(fd, 0, later);
    return later;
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
    free(later);
}
