#include "wrapper/mounts/guarded_paths.h"

#include "base/path.h"
#include "base/text.h"

bool guard_restricts(GuardKind kind)
{
    return kind == GUARD_BLOCKED || kind == GUARD_PRIVATE || kind == GUARD_PRIVATE_FILE ||
           kind == GUARD_READ_ONLY || kind == GUARD_FORBIDDEN || kind == GUARD_COVER;
}

/* A path gets at most one mount from the guard, so the first reason for one wins. */
static bool needs_mount(GuardKind kind)
{
    return guard_restricts(kind) || kind == GUARD_FILE;
}

static void add(GuardedPaths *paths, const Scope *scope, const char *path, GuardedPath guarded)
{
    EACH_FOUND(at, &paths->index, path) {
        const GuardedPath *known = &paths->items[at];
        if (text_equal(known->path, path) &&
            (known->kind == guarded.kind ||
             (needs_mount(known->kind) && needs_mount(guarded.kind))))
            return;
    }
    autofree char *parent = path_parent(path);
    const Verdict around = scope_decide(scope, parent);
    guarded.path = xstrdup(path);
    guarded.top = around.zone == ZONE_WRITABLE ? around.rule->path : NULL;
    PUSH(paths, guarded);
    index_add(&paths->index, path);
}

static void add_restriction(GuardedPaths *paths, const Scope *scope, const Plan *plan,
                            const Rule *rule)
{
    Scope as_if_present = *scope;
    as_if_present.restricts_missing = true;
    const MountKind around = plan_kind_around(plan, rule->path);
    const Verdict verdict = scope_decide(&as_if_present, rule->path);
    const Zone zone = mount_shows_machine(around) ? verdict.zone : ZONE_INVISIBLE;
    const bool missing = rule->file_id.kind == KIND_MISSING;
    const bool is_git = rule->purpose == PURPOSE_GIT || rule->purpose == PURPOSE_GIT_CONFIG;

    if (zone == ZONE_BLOCKED)
        add(paths, scope, rule->path,
            (GuardedPath){GUARD_BLOCKED, .reads_as = rule_reads_as(verdict.rule),
                          .missing = missing});
    if (around != MOUNT_WRITABLE || (zone != ZONE_PROTECTED && zone != ZONE_READ_ONLY))
        return;
    /* This file would send git to another configuration and other hooks. */
    const bool redirects = is_git && missing && text_ends(rule->path, "/commondir");
    add(paths, scope, rule->path,
        (GuardedPath){redirects ? GUARD_FORBIDDEN : GUARD_READ_ONLY, .missing = missing});
}

static void add_substitute(GuardedPaths *paths, const Scope *scope, const Plan *plan,
                           const Mount *mount)
{
    if ((mount->kind != MOUNT_TEXT && mount->kind != MOUNT_REDIRECT && mount->kind != MOUNT_KEPT) ||
        !mount_shows_machine(plan->items[mount->parent].kind))
        return;
    const Verdict verdict = scope_decide(scope, mount->path);
    const GuardKind kind = rule_is_private_file(verdict.rule) ? GUARD_PRIVATE_FILE : GUARD_COVER;
    if (verdict.zone != ZONE_BLOCKED)
        add(paths, scope, mount->path,
            (GuardedPath){kind, .step = (size_t)(mount - plan->items),
                          .is_copy = verdict.zone == ZONE_PROTECTED});
}

GuardedPaths guarded_paths_make(const Scope *scope, const Plan *plan)
{
    GuardedPaths paths = {0};
    EACH(mount, plan)
        add_substitute(&paths, scope, plan, mount);
    EACH(rule, &scope->rules)
        if (!rule_is_later_socket(rule))
            add_restriction(&paths, scope, plan, rule);
    EACH(guarded, &paths) {
        autofree char *parent = path_parent(guarded->path);
        guarded->mount_length = strlen(plan_mount_at(plan, parent)->path);
    }
    EACH(mount, plan) {
        const size_t step = (size_t)(mount - plan->items);
        if (mount->kind == MOUNT_PRIVATE && plan_kind_around(plan, mount->path) == MOUNT_WRITABLE) {
            const Purpose purpose = scope_decide(scope, mount->path).rule->purpose;
            add(&paths, scope, mount->path,
                (GuardedPath){GUARD_PRIVATE, .step = step,
                              .has_transcripts = purpose == PURPOSE_TRANSCRIPTS});
        }
        if (mount->file_id.kind == KIND_FILE && mount_shows_machine(mount->kind) &&
            !mount->redundant)
            add(&paths, scope, mount->path, (GuardedPath){GUARD_FILE, .step = step});
    }
    EACH(watch, &scope->watches) {
        const bool writes_count = watch_is_for_content(watch->kind) || watch->kind == WATCH_STATE;
        if (!watch_is_for_repository(watch->kind))
            add(&paths, scope, watch->path,
                (GuardedPath){.kind = writes_count ? GUARD_WATCHED : GUARD_PRESENCE});
    }
    return paths;
}

void guarded_paths_free(GuardedPaths *paths)
{
    EACH(guarded, paths)
        free(guarded->path);
    free(paths->items);
    index_free(&paths->index);
}
