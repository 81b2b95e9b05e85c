/*
 * An order passes up to three queues: a survey, the change of the mounts, and saving. A revocation
 * needs only the second, so it never waits for a survey.
 */
#include "wrapper/supervisor/grants.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/live.h"
#include "wrapper/supervisor/live_feature.h"
#include "wrapper/supervisor/task.h"

/* A port that is published for a while. */
typedef struct {
    Grants *grants;
    char *port;
    struct event *expiry;
} Lease;

struct Grants {
    Ending *ending;
    Policy *policy;
    Sandbox *sandbox;
    GateProcess *gate;
    Changes *changes;
    TaskQueue *surveys;
    TaskQueue *mounts;
    TaskQueue *saves;
    void (*on_path_allowed)(void *context);
    void *context;
    bool closed;
    Lease **items;
    size_t count;
};

typedef struct {
    Grants *grants;
    GrantOrder order;
    void (*done)(void *context, const Error *error);
    void *context;
    Error error;
    Scope scope; /* the running one, copied for the present task */
    Proposal proposal;
    Watched *watched;
    bool is_stuck; /* the sandbox has kept what was revoked */
} Change;

static bool has_failed(const Change *change)
{
    return change->error.lines.count > 0;
}

static void conclude(void *context)
{
    autofree Change *change = context;
    change->done(change->context, &change->error);
    config_free(&change->order.entries);
    error_free(&change->error);
    scope_free(&change->scope);
    proposal_free(&change->proposal);
}

static void run_save(void *context)
{
    Change *change = context;
    EACH(entry, &change->order.entries)
        if (!policy_save(change->grants->policy, entry, &change->error))
            return;
}

static void save_and_conclude(Change *change)
{
    if (change->order.actions & GRANTS_SAVE && !has_failed(change))
        task_queue_add(change->grants->saves, (Task){NULL, run_save, conclude, change});
    else
        conclude(change);
}

static void copy_scope(void *context)
{
    Change *change = context;
    scope_free(&change->scope);
    change->scope = scope_copy_paths(&change->grants->policy->scope);
    if (change->grants->closed)
        fail(&change->error, "%s", _("the sandbox has ended"));
}

static bool can_change_to(Change *change, const Scope *next)
{
    autofree char *shown = path_abbreviate(change->order.entries.items[0].value, next->home);
    if (sandbox_can_change(change->grants->sandbox, next))
        return true;
    return fail(
        &change->error,
        change->order.actions & GRANTS_REVOKE
            ? _("on macOS, %s stays granted until the sandbox ends")
            : _("on macOS, %s needs a new start. Inside, scopeshelf request offers a restart for a path"),
        shown);
}

static void run_mount(void *context)
{
    Change *change = context;
    const Grants *grants = change->grants;
    const char *path = change->order.entries.items[0].value;
    const bool revokes = change->order.actions & GRANTS_REVOKE;
    const size_t known_watches = change->scope.watches.count;
    if (has_failed(change) ||
        (revokes && (!policy_revoke_path(&change->scope, path, &change->error) ||
                     !can_change_to(change, &change->scope))))
        return;
    if (!revokes)
        policy_apply(&change->scope, &change->proposal);
    /* The watched files are noted before the sandbox can write them. */
    change->watched = watched_new(&change->scope, known_watches);
    if (sandbox_change(grants->sandbox, &change->scope, &grants->policy->session, path,
                       &change->error))
        return;
    change->is_stuck = revokes;
    if (change->order.was_refused != NULL)
        *change->order.was_refused = true;
}

static bool is_for_feature(const Change *change)
{
    return change->order.entries.items[0].key == KEY_ENABLE;
}

static void run_feature(void *context)
{
    Change *change = context;
    const Grants *grants = change->grants;
    const LiveFeature feature = {grants->sandbox, &grants->policy->session, &change->scope,
                                 change->order.entries.items[0].value, &change->error};
    if (has_failed(change))
        return;
    if (change->order.actions & GRANTS_ALLOW) {
        change->watched = watched_new(&change->proposal.next, change->scope.watches.count);
        live_feature_allow(&feature, &change->proposal);
    } else if (policy_may_revoke_feature(grants->policy, &change->scope,
                                         change->order.entries.items, &change->error)) {
        autoscope next = live_feature_without(&feature);
        change->is_stuck = can_change_to(change, &next) && !live_feature_revoke(&feature);
    }
}

/* A file that is gone or replaced needs no cover: what takes its place is another match. */
static void run_block(void *context)
{
    Change *change = context;
    const Grants *grants = change->grants;
    const Entry *match = &change->order.entries.items[0];
    autoresolved before = resolve_path(match->value);
    if (has_failed(change) ||
        !policy_block_match(&change->scope, &before, match->origin, change->order.pattern) ||
        sandbox_change(grants->sandbox, &change->scope, &grants->policy->session, before.real,
                       &change->error))
        return;
    autoresolved now = resolve_path(match->value);
    /* A socket that is bound again can get the same inode, and gets another order. */
    change->is_stuck = change->order.pattern != NULL && file_id_equal(now.file_id, before.file_id);
}

static void finish_mount(void *context)
{
    Change *change = context;
    Grants *grants = change->grants;
    /* A feature that has failed halfway keeps what it has got. */
    if (has_failed(change) && !is_for_feature(change)) {
        watched_free(change->watched);
    } else {
        scope_swap_paths(&grants->policy->scope, &change->scope);
        if (change->watched != NULL)
            changes_adopt(grants->changes, change->watched);
    }
    if (change->is_stuck) {
        autofree char *shown =
            path_abbreviate(change->order.entries.items[0].value, change->scope.home);
        fail(grants->ending->error,
             _("the sandbox was ended, because %s could not be taken from it"), shown);
        ending_set(grants->ending, STATUS_FAILURE);
    }
    if (change->order.actions & GRANTS_ALLOW)
        task_queue_pause(grants->surveys, false);
    if (change->order.actions & GRANTS_ALLOW && !grants->closed && grants->on_path_allowed != NULL)
        grants->on_path_allowed(grants->context);
    save_and_conclude(change);
}

static void run_survey(void *context)
{
    Change *change = context;
    const Policy *policy = change->grants->policy;
    const Entry *grant = &change->order.entries.items[0];
    if (has_failed(change) || !(is_for_feature(change) ? policy_propose_feature : policy_propose)(
                                  policy, &change->scope, grant, &change->proposal, &change->error))
        return;
    autofree char *shown = path_abbreviate(grant->value, change->scope.home);
    if (change->order.actions & GRANTS_BY_CARD &&
        !file_id_equal(change->order.checked, change->proposal.file_id))
        fail(&change->error, _("%s has changed since you were asked"), shown);
    else if (can_change_to(change, &change->proposal.next))
        policy_commit(policy, &change->proposal, &change->error);
}

/* The next survey must see this grant: one's repository may keep its hooks in the other. */
static void finish_survey(void *context)
{
    Change *change = context;
    if (change->grants->closed && !has_failed(change))
        fail(&change->error, "%s", _("the sandbox has ended"));
    if (has_failed(change)) {
        conclude(change);
        return;
    }
    task_queue_pause(change->grants->surveys, true);
    task_queue_add(
        change->grants->mounts,
        (Task){copy_scope, is_for_feature(change) ? run_feature : run_mount, finish_mount, change});
}

static void change_hosts(Change *change)
{
    Scope *scope = &change->grants->policy->scope;
    const unsigned actions = change->order.actions;
    EACH(entry, &change->order.entries)
        if (!(actions & GRANTS_REVOKE
                  ? policy_revoke_host(scope, entry->value, &change->error)
                  : policy_allow_host(scope, entry->value, !(actions & GRANTS_BY_CARD),
                                      &change->error)))
            break;
    if (change->grants->gate != NULL)
        gate_process_update(change->grants->gate);
}

static void on_port_changed(void *context, int cause)
{
    Change *change = context;
    Policy *policy = change->grants->policy;
    const Entry *port = &change->order.entries.items[0];
    if (cause != 0)
        fail(&change->error, _("cannot open port %s: %s"), port->value, translate_errno(cause));
    if (cause != 0 && change->order.actions & GRANTS_ALLOW && !change->grants->closed &&
        policy_change_port(policy, &policy->scope.filter, port, false, &change->error))
        gate_process_update(change->grants->gate);
    conclude(change);
}

static void ignore_result(void *context, const Error *error)
{
    (void)context, (void)error;
}

static void on_expiry(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    const Lease *lease = context;
    Entry port = {KEY_PUBLISH, lease->port, LIVE_ORIGIN};
    grants_change(lease->grants, &(GrantOrder){GRANTS_REVOKE, .entries = {&port, 1}}, ignore_result,
                  NULL);
}

/* A card starts or renews a lease. Any other order for the port ends it. */
static void update_lease(Grants *grants, const char *port, bool by_card, bool is_new)
{
    Lease *lease = NULL;
    EACH(known, grants)
        lease = text_equal((*known)->port, port) ? *known : lease;
    if (lease == NULL) {
        lease = NEW(Lease, grants, .port = xstrdup(port));
        lease->expiry = evtimer_new(grants->ending->loop, on_expiry, lease);
        PUSH(grants, lease);
    }
    if (by_card && (is_new || evtimer_pending(lease->expiry, NULL)))
        evtimer_add(lease->expiry, &(struct timeval){.tv_sec = GRANTS_LEASE_MINUTES * 60L});
    else
        evtimer_del(lease->expiry);
}

static void change_port(Change *change)
{
    Grants *grants = change->grants;
    Filter *filter = &grants->policy->scope.filter;
    const Entry *port = &change->order.entries.items[0];
    const size_t published = filter->published.count;
    if (!policy_change_port(grants->policy, filter, port, change->order.actions & GRANTS_ALLOW,
                            &change->error)) {
        conclude(change);
    } else if (filter->published.count > published &&
               !gate_process_publish(grants->gate, filter->published.items[published],
                                     &change->error)) {
        filter->published.count--;
        gate_process_update(grants->gate);
        conclude(change);
    } else {
        if (port->key == KEY_PUBLISH)
            update_lease(grants, port->value, change->order.actions & GRANTS_BY_CARD,
                         filter->published.count > published);
        gate_process_sync(grants->gate, grants->ending->loop, on_port_changed, change);
    }
}

void grants_change(Grants *grants, const GrantOrder *order,
                   void (*done)(void *context, const Error *error), void *context)
{
    Change *change = NEW(Change, grants, *order, done, .context = context);
    change->order.entries = (Config){0};
    config_append(&change->order.entries, &order->entries);
    if (order->actions & GRANTS_BLOCK) {
        task_queue_add(grants->mounts, (Task){copy_scope, run_block, finish_mount, change});
    } else if (!(order->actions & (GRANTS_ALLOW | GRANTS_REVOKE))) {
        save_and_conclude(change);
    } else if (order->entries.items[0].key == KEY_ALLOW) {
        change_hosts(change);
        save_and_conclude(change);
    } else if (order->entries.items[0].key == KEY_PUBLISH ||
               order->entries.items[0].key == KEY_HOST_PORTS) {
        change_port(change);
    } else if (order->actions & GRANTS_REVOKE) {
        task_queue_add(grants->mounts,
                       (Task){copy_scope, is_for_feature(change) ? run_feature : run_mount,
                              finish_mount, change});
    } else {
        task_queue_add(grants->surveys, (Task){copy_scope, run_survey, finish_survey, change});
    }
}

void grants_follow(Grants *grants, void (*on_path_allowed)(void *context), void *context)
{
    grants->on_path_allowed = on_path_allowed;
    grants->context = context;
}

Grants *grants_new(Ending *ending, Policy *policy, Sandbox *sandbox, GateProcess *gate,
                   Changes *changes)
{
    return NEW(Grants, ending, policy, sandbox, gate, changes, task_queue_new(ending->loop),
               task_queue_new(ending->loop), .saves = task_queue_new(ending->loop));
}

void grants_close(Grants *grants)
{
    grants->closed = true;
    task_queue_wait(grants->mounts);
}

void grants_free(Grants *grants)
{
    task_queue_free(grants->surveys);
    task_queue_free(grants->mounts);
    task_queue_free(grants->saves);
    EACH(lease, grants) {
        event_free((*lease)->expiry);
        free((*lease)->port);
        free(*lease);
    }
    free(grants->items);
    free(grants);
}
