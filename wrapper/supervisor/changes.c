#include "wrapper/supervisor/changes.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "wrapper/git/operation.h"
#include "wrapper/ipc/guard_channel.h"
#include "wrapper/supervisor/git_sync.h"
#include "wrapper/supervisor/task.h"

enum {
    MAX_REPOSITORIES = 100
};

/* Long enough for a program that writes in place to finish. */
static const struct timeval settle_delay = {0, 300000};

struct Changes {
    Ending *ending;
    const char *home;
    const Job *job;
    Reporter *reporter;
    void (*on_own_file_lost)(void *context);
    void *context;
    TaskQueue *scans;
    Watched *watched; /* only the tasks use it */
    GitSync *git;
    struct event *settled;
    struct event *guard;
    bool is_queued[SCAN_FINAL + 1];
    bool has_ended;
    List reported;       /* paths */
    size_t repositories; /* how many of those */
};

typedef struct {
    Changes *changes;
    ScanDepth depth;
    Watched *added; /* may be NULL */
    ScanResult result;
} Scan;

/* False if it has been reported before. */
static bool report(Changes *changes, const char *path, const char *what)
{
    autofree char *shown = path_abbreviate(path, changes->home);
    const bool is_new = list_add_new(&changes->reported, path);
    if (is_new)
        reporter_log(changes->reporter, "changed", path, NULL);
    if (is_new && !changes->has_ended)
        reporter_tell(changes->reporter, "%s: %s", shown, what);
    return is_new;
}

static void begin_scan(void *context)
{
    const Scan *scan = context;
    scan->changes->is_queued[scan->depth] = false;
}

static void run_scan(void *context)
{
    Scan *scan = context;
    if (scan->added != NULL)
        watched_merge(scan->changes->watched, scan->added);
    watched_scan(scan->changes->watched, scan->depth, &scan->result);
}

static void finish_scan(void *context)
{
    autofree Scan *scan = context;
    Changes *changes = scan->changes;
    EACH(notice, &scan->result.notices)
        reporter_tell(changes->reporter, "%s", *notice);
    EACH(path, &scan->result.files)
        report(changes, *path, _("changed, and can run code outside the sandbox"));
    EACH(path, &scan->result.repositories)
        changes->repositories += report(
            changes, changes->repositories < MAX_REPOSITORIES ? *path : _("more repositories"),
            _("git obeys this outside the sandbox, and it can run code"));
    if (scan->result.lacks_own_file && !changes->has_ended)
        changes->on_own_file_lost(changes->context);
    list_free(&scan->result.notices);
    list_free(&scan->result.files);
    list_free(&scan->result.repositories);
    if (scan->depth == SCAN_ALL && !changes->is_queued[SCAN_ALL] &&
        job_output(changes->job) != NULL)
        output_release_prompt(job_output(changes->job));
}

static void queue_scan(Changes *changes, ScanDepth depth, Watched *added)
{
    if (changes->is_queued[depth] && added == NULL)
        return;
    changes->is_queued[depth] = true;
    task_queue_add(changes->scans, (Task){begin_scan, run_scan, finish_scan,
                                          NEW(Scan, changes, depth, .added = added)});
}

void changes_scan_for_prompt(Changes *changes)
{
    queue_scan(changes, SCAN_ALL, NULL);
}

void changes_adopt(Changes *changes, Watched *added)
{
    queue_scan(changes, SCAN_FILES, added);
    git_sync_soon(changes->git);
}

void changes_borrow(Changes *changes, Watched **watched, Task task)
{
    *watched = changes->watched;
    task_queue_add(changes->scans, task);
}

void changes_wait(Changes *changes)
{
    changes->has_ended = true;
    task_queue_wait(changes->scans);
}

static void on_settled(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    queue_scan(context, SCAN_FILES, NULL);
}

static bool receive_from_guard(Changes *changes)
{
    automessage message;
    if (!message_receive(event_get_fd(changes->guard), &message))
        return false;
    if (message.kind == FROM_GUARD_WRITTEN && !evtimer_pending(changes->settled, NULL))
        evtimer_add(changes->settled, &settle_delay);
    if (message.kind == FROM_GUARD_APPEARED)
        report(changes, message.text, _("has appeared, and is used outside the sandbox"));
    if (message.kind == FROM_GUARD_MOVED_ASIDE)
        report(changes, message.text, _("was moved aside, as it would send git to other hooks"));
    if (message.kind == FROM_GUARD_TRANSCRIPTS)
        watched_hold_transcripts(changes->watched, message.text, message_take_descriptor(&message));
    return true;
}

static void on_guard(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Changes *changes = context;
    if (receive_from_guard(changes))
        return;
    fail(
        changes->ending->error, "%s",
        _("the sandbox was ended, because its blocked and protected paths could no longer be guarded"));
    changes->ending->grace = 0;
    ending_set(changes->ending, STATUS_FAILURE);
}

Changes *changes_new(Ending *ending, const Policy *policy, Watched *watched, int guard,
                     const Job *job, Reporter *reporter, void (*on_own_file_lost)(void *context),
                     void *context)
{
    const Scope *scope = &policy->scope;
    Changes *changes = NEW(Changes, ending, scope->home, job, reporter, on_own_file_lost, context,
                           task_queue_new(ending->loop), .watched = watched);
    changes->git = git_sync_new(ending->loop, policy, reporter);
    changes->settled = evtimer_new(ending->loop, on_settled, changes);
    changes->guard = event_new(ending->loop, guard, EV_READ | EV_PERSIST, on_guard, changes);
    if (guard >= 0)
        event_add(changes->guard, NULL);
    return changes;
}

void changes_free(Changes *changes)
{
    changes->has_ended = true;
    queue_scan(changes, SCAN_FINAL, NULL);
    while (receive_from_guard(changes))
        continue;
    task_queue_free(changes->scans);
    git_sync_free(changes->git);
    autolist lost = watched_save_transcripts(changes->watched);
    watched_free(changes->watched);
    event_free(changes->settled);
    event_free(changes->guard);

    autolist shown = {0};
    EACH(path, &changes->reported)
        if (!git_operation_is_over(*path))
            list_take(&shown, path_abbreviate(*path, changes->home));
    autofree char *paths = list_join(&shown, ", ");
    reporter_wait(changes->reporter);
    EACH(path, &lost)
        say(_("could not save all the new transcripts in %s"), *path);
    if (shown.count > 0)
        say(_("these have changed and can run code outside, so read them before you use them: %s"),
            paths);
    list_free(&changes->reported);
    free(changes);
}
