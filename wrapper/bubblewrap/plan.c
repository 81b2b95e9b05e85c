#include "wrapper/bubblewrap/plan.h"

#include <stdlib.h>

#include "base/path.h"
#include "base/text.h"

static MountKind kind_for(Zone zone)
{
    if (zone == ZONE_PRIVATE)
        return MOUNT_PRIVATE;
    if (zone_is_writable(zone))
        return MOUNT_WRITABLE;
    return zone_is_readable(zone) ? MOUNT_READ_ONLY : MOUNT_SEALED;
}

static bool shows_host(MountKind kind)
{
    return kind == MOUNT_READ_ONLY || kind == MOUNT_WRITABLE;
}

/* What the folder that holds `path` shows. */
static MountKind kind_around(const Scope *scope, const char *path)
{
    autofree char *parent = path_parent(path);
    return text_equal(path, "/") ? MOUNT_SEALED : kind_for(scope_decide(scope, parent).zone);
}

static void add_mount(Plan *plan, MountKind kind, const char *path, Identity identity)
{
    PUSH(plan, (Mount){.kind = kind, .path = xstrdup(path), .identity = identity});
}

/* A mount point cannot be renamed, but a folder above it could be, and then replaced. */
static void add_ancestors(const Scope *scope, const char *path, List *pinned)
{
    autofree char *parent = path_parent(path);
    if (text_equal(parent, "/"))
        return;
    if (kind_for(scope_decide(scope, parent).zone) == MOUNT_WRITABLE &&
        kind_around(scope, parent) == MOUNT_WRITABLE)
        list_add_new(pinned, parent);
    add_ancestors(scope, parent, pinned);
}

static List find_pinned(const Scope *scope)
{
    List pinned = {0};
    EACH(rule, &scope->rules)
        if (rule->identity.kind != KIND_MISSING && kind_for(rule->zone) != MOUNT_WRITABLE &&
            kind_for(scope_decide(scope, rule->path).zone) != MOUNT_WRITABLE)
            add_ancestors(scope, rule->path, &pinned);
    EACH(link, &scope->links)
        if (link->guards && kind_around(scope, link->path) == MOUNT_WRITABLE)
            add_ancestors(scope, link->path, &pinned);
    return pinned;
}

static void plan_rule(Plan *plan, const Scope *scope, const Rule *rule)
{
    const Zone zone = scope_decide(scope, rule->path).zone;
    const MountKind kind = kind_for(zone);
    const MountKind around = kind_around(scope, rule->path);
    const Kind found = rule->identity.kind;

    if (rule->purpose == PURPOSE_KERNEL) {
        add_mount(plan, text_equal(rule->path, "/proc") ? MOUNT_PROC : MOUNT_DEV, rule->path,
                  (Identity){0});
    } else if (kind == around || (zone == ZONE_BLOCKED && around == MOUNT_PRIVATE)) {
        return;
    } else if (found == KIND_MISSING || found == KIND_UNKNOWN) {
        /* A mount needs a mount point, and none is ever made in the machine's own folders. */
        if (kind == MOUNT_PRIVATE && !shows_host(around))
            add_mount(plan, kind, rule->path, (Identity){0});
    } else if (shows_host(kind)) {
        add_mount(plan, kind, rule->path, rule->identity);
    } else {
        add_mount(plan, found == KIND_FOLDER ? kind : MOUNT_MASK, rule->path, (Identity){0});
    }
}

static const Rule *rule_at(const Scope *scope, const char *path)
{
    const Rule *found = NULL;
    EACH(rule, &scope->rules)
        if (text_equal(rule->path, path) && (found == NULL || rule->purpose == PURPOSE_KERNEL))
            found = rule;
    return found;
}

static void plan_links(Plan *plan, const Scope *scope)
{
    EACH(link, &scope->links) {
        const MountKind around = kind_around(scope, link->path);
        if (link->guards ? around == MOUNT_WRITABLE : !shows_host(around))
            PUSH(plan, (Mount){.kind = link->guards ? MOUNT_PINNED_LINK : MOUNT_LINK,
                               .path = xstrdup(link->path),
                               .target = link->target});
    }
}

Plan plan_make(const Scope *scope)
{
    autolist pinned = find_pinned(scope);
    autolist paths = {0};
    EACH(rule, &scope->rules)
        list_add(&paths, rule->path);
    EACH(path, &pinned)
        list_add(&paths, *path);
    list_sort(&paths);

    Plan plan = {0};
    EACH(path, &paths) {
        if (path != paths.items && text_equal(*path, path[-1]))
            continue;
        if (list_has(&pinned, *path))
            add_mount(&plan, MOUNT_WRITABLE, *path, (Identity){0});
        else
            plan_rule(&plan, scope, rule_at(scope, *path));
        if (text_equal(*path, scope->home) && kind_for(scope_decide(scope, *path).zone) == MOUNT_SEALED)
            add_mount(&plan, MOUNT_UNLISTED, *path, (Identity){0});
    }
    plan_links(&plan, scope);
    return plan;
}

void plan_free(Plan *plan)
{
    EACH(mount, plan)
        free(mount->path);
    free(plan->items);
    *plan = (Plan){0};
}
