#include "wrapper/supervisor/git_sync.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/copies.h"
#include "wrapper/supervisor/task.h"
#include "wrapper/watch/folder_events.h"

enum {
    FIRST_MILLISECONDS = 10,  /* a command that ends sooner needs no watching */
    SETTLE_MILLISECONDS = 30, /* git writes the file once for each key */
    POLL_MILLISECONDS = 2000, /* where not everything can be watched */
    LOCK_MILLISECONDS = 1500, /* for which a failure may pass by itself */
    MAX_TRIES = 6,            /* each waits twice as long as the one before */
    MAX_NAMES = 12,
    MAX_NAME_BYTES = 120
};

struct GitSync {
    struct event_base *loop;
    const Policy *policy;
    Reporter *reporter;
    TaskQueue *tasks;
    struct event *timer;
    struct event *written;
    int failures; /* in a row */
    int64_t failing_since;
    List reported; /* the paths whose failure the user knows of */
    bool has_ended;
    /* Each version of a copy is remembered at once, by tasks that never wait for a lock. */
    TaskQueue *versions;
    FolderEvents *version_events;
    struct event *new_version;
    /* While there is a task, these are its own. */
    FolderEvents *events;
    bool is_watching_all;
    GitCopies copies;
    GitReport report;
};

static void schedule(GitSync *sync, int milliseconds)
{
    const struct timeval delay = {milliseconds / 1000, (suseconds_t)(milliseconds % 1000) * 1000};
    evtimer_add(sync->timer, &delay);
}

void git_sync_soon(GitSync *sync)
{
    struct timeval due;
    struct timeval now;
    event_base_gettimeofday_cached(sync->loop, &now);
    const struct timeval settle = {0, SETTLE_MILLISECONDS * 1000L};
    evutil_timeradd(&now, &settle, &now);
    if (!evtimer_pending(sync->timer, &due) || evutil_timercmp(&due, &now, >))
        schedule(sync, SETTLE_MILLISECONDS);
}

static void on_written(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    GitSync *sync = context;
    if (folder_events_read(sync->events))
        git_sync_soon(sync);
}

static void tell(const GitSync *sync, const char *path, const char *sentence)
{
    autofree char *shown = path_abbreviate(path, sync->policy->scope.home);
    reporter_tell(sync->reporter, "%s: %s", shown, sentence);
}

static void tell_inside_only(const GitSync *sync, const GitNews *news)
{
    autolist names = {0};
    for (size_t i = 0; i < news->inside_only.count && i < MAX_NAMES; i++) {
        list_take(&names, xstrndup(news->inside_only.items[i], MAX_NAME_BYTES));
        reporter_log(sync->reporter, "private", news->path, names.items[i]);
    }
    if (news->inside_only.count > MAX_NAMES)
        list_add(&names, "...");
    const char *launcher = sync->policy->scope.launcher;
    autofree char *joined = list_join(&names, ", ");
    autofree char *sentence =
        xasprintf(_("changed for the sandbox only: %s. To review it, run outside: %s%s"), joined,
                  launcher ? "scopeshelf adopt " : "scopeshelf adopt", launcher ? launcher : "");
    tell(sync, news->path, sentence);
}

/* Says whether anything has failed. A lock, or a file that is half written, may be gone soon. */
static bool tell_news(GitSync *sync, bool with_failures)
{
    bool has_failed = false;
    EACH(news, &sync->report) {
        EACH(sentence, &news->sentences) {
            reporter_log(sync->reporter, "changed", news->path, *sentence);
            tell(sync, news->path, *sentence);
        }
        if (news->inside_only.count > 0)
            tell_inside_only(sync, news);
        has_failed |= news->error != 0;
        if (news->error == 0 || !with_failures || !list_add_new(&sync->reported, news->path))
            continue;
        autofree char *sentence = xasprintf(_("cannot be kept in step with the sandbox's copy: %s"),
                                            git_copy_explain(news->error));
        tell(sync, news->path, sentence);
    }
    git_report_free(&sync->report);
    return has_failed;
}

static bool is_locked_out(const GitReport *report)
{
    EACH(news, report)
        if (news->error == EAGAIN)
            return true;
    return false;
}

static void begin(void *context)
{
    GitSync *sync = context;
    if (sync->written != NULL)
        event_del(sync->written);
    git_copies_free(&sync->copies);
    sync->copies = git_copies_list(&sync->policy->scope);
}

static List paths_to_watch(const GitSync *sync)
{
    List paths = {0};
    EACH(copied, &sync->copies) {
        const char *ending = git_copy_is_of_hooks(copied->path) ? "/" : "";
        autofree char *location = git_copy_location(sync->policy->storage.git, copied->path);
        list_take(&paths, xasprintf("%s%s", copied->path, ending));
        list_take(&paths, xasprintf("%s%s", location, ending));
    }
    return paths;
}

/* Watching comes first, so that no write falls between the two. */
static void run(void *context)
{
    GitSync *sync = context;
    autolist paths = paths_to_watch(sync);
    if (sync->events == NULL && paths.count > 0)
        sync->events = folder_events_open();
    sync->is_watching_all =
        sync->events ? folder_events_watch(sync->events, &paths) : paths.count == 0;
    git_copies_sync(&sync->copies, sync->policy->storage.git, &sync->report);
}

static void finish(void *context)
{
    GitSync *sync = context;
    const bool is_locked = is_locked_out(&sync->report);
    if (sync->failures == 0)
        sync->failing_since = clock_milliseconds();
    const bool has_failed =
        tell_news(sync, clock_milliseconds() - sync->failing_since >= LOCK_MILLISECONDS);
    sync->failures = has_failed ? MIN(sync->failures, MAX_TRIES) + 1 : 0;
    if (sync->has_ended)
        return;
    if (!has_failed)
        list_free(&sync->reported);
    if (sync->written == NULL && sync->events != NULL)
        sync->written = event_new(sync->loop, folder_events_descriptor(sync->events),
                                  EV_READ | EV_PERSIST, on_written, sync);
    if (sync->written != NULL)
        event_add(sync->written, NULL);
    if (evtimer_pending(sync->timer, NULL))
        return;
    if (has_failed && (is_locked || sync->failures <= MAX_TRIES))
        schedule(sync, SETTLE_MILLISECONDS << sync->failures);
    else if (!sync->is_watching_all)
        schedule(sync, POLL_MILLISECONDS);
}

static void remember(void *context)
{
    const GitSync *sync = context;
    folder_events_read(sync->version_events);
    git_copies_remember(sync->policy->storage.git);
}

static void await_version(void *context)
{
    const GitSync *sync = context;
    event_add(sync->new_version, NULL);
}

static void on_new_version(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    GitSync *sync = context;
    task_queue_add(sync->versions, (Task){NULL, remember, await_version, sync});
}

static void watch_versions(GitSync *sync)
{
    autofree char *folder = path_join(sync->policy->storage.git, GIT_STORE_CONFIG "/");
    if (sync->policy->backend.by_name || (sync->version_events = folder_events_open()) == NULL)
        return;
    folder_events_watch(sync->version_events, &(List){&folder, 1});
    sync->new_version = event_new(sync->loop, folder_events_descriptor(sync->version_events),
                                  EV_READ, on_new_version, sync);
    on_new_version(-1, 0, sync);
}

static void on_timer(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    GitSync *sync = context;
    if (task_queue_length(sync->tasks) < 2)
        task_queue_add(sync->tasks, (Task){begin, run, finish, sync});
    if (sync->version_events == NULL && sync->copies.count > 0)
        watch_versions(sync);
}

GitSync *git_sync_new(struct event_base *loop, const Policy *policy, Reporter *reporter)
{
    GitSync *sync = NEW(GitSync, loop, policy, reporter, .tasks = task_queue_new(loop),
                        .versions = task_queue_new(loop));
    sync->timer = evtimer_new(loop, on_timer, sync);
    schedule(sync, FIRST_MILLISECONDS);
    return sync;
}

void git_sync_free(GitSync *sync)
{
    const char *store = sync->policy->storage.git;
    sync->has_ended = true;
    task_queue_free(sync->tasks);
    task_queue_free(sync->versions);
    if (sync->new_version != NULL)
        event_free(sync->new_version);
    folder_events_close(sync->version_events);
    begin(sync);
    bool is_locked = true;
    for (int waited = 0; is_locked; waited += SETTLE_MILLISECONDS) {
        poll(NULL, 0, waited > 0 ? SETTLE_MILLISECONDS : 0);
        git_copies_sync(&sync->copies, store, &sync->report);
        is_locked = is_locked_out(&sync->report) && waited < LOCK_MILLISECONDS;
        tell_news(sync, !is_locked);
    }
    git_copies_release(&sync->copies, store);
    if (sync->written != NULL)
        event_free(sync->written);
    event_free(sync->timer);
    folder_events_close(sync->events);
    git_copies_free(&sync->copies);
    list_free(&sync->reported);
    free(sync);
}
