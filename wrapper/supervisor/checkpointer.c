#include "wrapper/supervisor/checkpointer.h"

#include <stdatomic.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/policy/checkpoints.h"
#include "wrapper/supervisor/task.h"
#include "wrapper/undo/prune.h"
#include "wrapper/undo/take.h"

enum {
    REST_FACTOR = 4, /* a walk is followed by a rest of so many times its length */
    MASS_DELETION = 1000,
    FEWEST_FOR_HALF = 10
};

struct Checkpointer {
    const Policy *policy;
    const char *workspace;
    Reporter *reporter;
    Checkpoint start;
    int pin;
    TaskQueue *tasks;
    struct event *rest_over;
    Checkpoint wanted; /* its cause is NULL if none is */
    Checkpoint taking;
    int64_t duration;
    Error error;
    bool has_failed_before;
    atomic_bool is_ending;
};

static bool open_store(const Checkpointer *checkpointer, Store *store, Patience patience,
                       Error *error)
{
    if (!store_open(store, checkpointer->policy->input.machine, checkpointer->workspace, patience,
                    error))
        return false;
    store->state.limits = checkpoints_limits(checkpointer->policy);
    return true;
}

static Checkpoint describe(const Checkpointer *checkpointer, const char *cause, const char *program)
{
    const char *launcher = checkpointer->policy->scope.launcher;
    return (Checkpoint){
        .cause = cause, program ? intern(program) : NULL, launcher ? intern(launcher) : NULL};
}

static void give_memory_back(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static bool is_running(void *context, size_t entries)
{
    (void)entries;
    return !((Checkpointer *)context)->is_ending;
}

static void prepare(void *context)
{
    Checkpointer *checkpointer = context;
    checkpointer->taking = checkpointer->wanted;
    checkpointer->wanted.cause = NULL;
}

static void run(void *context)
{
    Checkpointer *checkpointer = context;
    const Patience patience = {is_running, checkpointer};
    const int64_t began = clock_milliseconds();
    autostore store = {0};
    if (open_store(checkpointer, &store, patience, &checkpointer->error)) {
        if (take(&store, TAKE_CHECKPOINT, patience, &checkpointer->taking, &checkpointer->error) &&
            prune_is_due(&store))
            prune_store(&store, store.state.limits.max_size);
        store_save_state(&store, &checkpointer->error);
    }
    checkpointer->duration = clock_milliseconds() - began;
    give_memory_back();
}

static void finish(void *context)
{
    Checkpointer *checkpointer = context;
    const bool has_failed = checkpointer->error.lines.count > 0 && !checkpointer->is_ending;
    if (has_failed && !checkpointer->has_failed_before)
        reporter_tell(checkpointer->reporter, _("no new checkpoint: %s"),
                      checkpointer->error.lines.items[0]);
    checkpointer->has_failed_before = has_failed;
    error_free(&checkpointer->error);
    const int64_t rest = REST_FACTOR * checkpointer->duration;
    evtimer_add(checkpointer->rest_over,
                (&(struct timeval){rest / 1000, (suseconds_t)(rest % 1000 * 1000)}));
}

static void begin_if_wanted(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Checkpointer *checkpointer = context;
    if (checkpointer->wanted.cause != NULL && task_queue_length(checkpointer->tasks) == 0 &&
        !evtimer_pending(checkpointer->rest_over, NULL))
        task_queue_add(checkpointer->tasks, (Task){prepare, run, finish, checkpointer});
}

void checkpointer_request(Checkpointer *checkpointer, const char *cause, const char *program)
{
    if (checkpointer == NULL)
        return;
    checkpointer->wanted = describe(checkpointer, cause, program);
    begin_if_wanted(-1, 0, checkpointer);
}

/* Without a first checkpoint, a plain `undo` must not fall back on an earlier sandbox's. */
static bool take_first(Checkpointer *checkpointer, Progress *progress, Error *error)
{
    const Patience patience = {progress_goes_on, progress};
    autostore store = {0};
    if (!open_store(checkpointer, &store, patience, error))
        return false;
    const bool taken = take(&store, TAKE_CHECKPOINT, patience, &checkpointer->start, error);
    store.state.start = taken ? checkpointer->start.number : 0;
    store.state.end = store.state.undone_to = 0;
    store.state.is_undoing = false;
    checkpointer->pin = store_pin(&store, store.state.start);
    return store_save_state(&store, error) && taken;
}

Checkpointer *checkpointer_start(struct event_base *loop, const Policy *policy, Reporter *reporter,
                                 Progress progress)
{
    const char *workspace = checkpoints_workspace(policy);
    if (workspace == NULL)
        return NULL;
    Checkpointer *checkpointer = NEW(Checkpointer, policy, workspace, reporter, .pin = -1);
    autofree char *command = policy_command_line(policy);
    autofree char *program = xstrndup(command, strcspn(command, " "));
    checkpointer->start = describe(checkpointer, "start", program);
    AUTO(error_free) Error error = {0};
    const bool taken = take_first(checkpointer, &progress, &error);
    progress_end(&progress);
    give_memory_back();
    if (!taken) {
        reporter_tell(reporter, _("this sandbox has no undo: %s"), error.lines.items[0]);
        close_descriptor(&checkpointer->pin);
        free(checkpointer);
        return NULL;
    }
    if (checkpointer->start.unread > 0)
        reporter_tell(
            reporter,
            _("undo does not cover what could not be read (%zu); see scopeshelf checkpoints"),
            checkpointer->start.unread);
    checkpointer->tasks = task_queue_new(loop);
    checkpointer->rest_over = evtimer_new(loop, begin_if_wanted, checkpointer);
    return checkpointer;
}

static void sum_up(const Checkpointer *checkpointer, const Tally *tally)
{
    const size_t files = checkpointer->start.files;
    const bool is_mass_deletion =
        tally->deleted >= MASS_DELETION ||
        (tally->deleted >= FEWEST_FOR_HALF && 2 * tally->deleted >= files);
    const char *warning = tally->destroys_repository ? _("a git repository was DESTROYED; ")
                          : is_mass_deletion         ? _("MANY files were deleted; ")
                                                     : "";
    const char *here = checkpointer->policy->input.machine->current_folder;
    autofree char *real = here ? file_real_path(here) : NULL;
    autofree char *shown =
        path_abbreviate(checkpointer->workspace, checkpointer->policy->scope.home);
    autofree char *place = real && path_within(real, checkpointer->workspace)
                               ? xstrdup("")
                               : xasprintf(_(", in %s"), shown);
    if (tally->changed + tally->added + tally->deleted > 0 || tally->moves_refs ||
        tally->destroys_repository)
        reporter_tell(
            checkpointer->reporter,
            _("%sfiles: %zu changed, %zu added, %zu deleted%s. See scopeshelf changes, or scopeshelf undo%s"),
            warning, tally->changed, tally->added, tally->deleted,
            tally->moves_refs && !tally->destroys_repository ? _(", git refs moved") : "", place);
}

static bool take_last(const Checkpointer *checkpointer, Progress *progress, Tally *tally,
                      Error *error)
{
    const Patience patience = {progress_goes_on, progress};
    autostore store = {0};
    Checkpoint last = describe(checkpointer, "end", checkpointer->start.program);
    if (!open_store(checkpointer, &store, patience, error))
        return false;
    const bool taken =
        take(&store, TAKE_CHECKPOINT, patience, &last, error) &&
        (compare_tally(&store.objects, &checkpointer->start.root, &last.root, tally) ||
         fail(error, _("checkpoint %u is damaged"), checkpointer->start.number));
    store.state.start = checkpointer->start.number;
    store.state.end = last.number;
    if (prune_is_due(&store))
        prune_store(&store, store.state.limits.max_size);
    return store_save_state(&store, error) && taken;
}

void checkpointer_end(Checkpointer *checkpointer, Progress progress)
{
    if (checkpointer == NULL)
        return;
    checkpointer->is_ending = true;
    task_queue_free(checkpointer->tasks);
    event_free(checkpointer->rest_over);
    AUTO(error_free) Error error = {0};
    Tally tally = {0};
    const bool taken = take_last(checkpointer, &progress, &tally, &error);
    progress_end(&progress);
    if (taken)
        sum_up(checkpointer, &tally);
    else
        reporter_tell(checkpointer->reporter,
                      _("no checkpoint of the end: %s. To go back to the start: scopeshelf undo"),
                      error.lines.items[0]);
    prune_other_stores(checkpointer->policy->input.machine, checkpointer->workspace);
    close_descriptor(&checkpointer->pin);
    free(checkpointer);
}
