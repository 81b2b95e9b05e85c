#include "wrapper/mounts/plan.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/private_data.h"
#include "wrapper/scope/state.h"

BackendInfo plan_backend_info(uid_t user)
{
    BackendInfo backend = {.session = xstrdup(PLAN_SESSION_FOLDER),
                           .temp = xstrdup("/tmp"),
                           .runtime = xasprintf("/run/user/%u", user),
                           .socket = xasprintf("/run/user/%u/.scopeshelf", user)};
    LIST_ADD(&backend.kernel_folders, "/dev", "/proc");
    return backend;
}

bool mount_shows_machine(MountKind kind)
{
    return kind == MOUNT_ROOT || kind == MOUNT_READ_ONLY || mount_is_writable(kind);
}

bool mount_is_writable(MountKind kind)
{
    return kind == MOUNT_WRITABLE || kind == MOUNT_DEVICE;
}

bool mount_is_made_file(MountKind kind)
{
    return kind == MOUNT_TEXT || kind == MOUNT_REDIRECT || kind == MOUNT_MASK;
}

bool mount_is_bubblewraps(MountKind kind)
{
    return kind == MOUNT_ROOT || kind == MOUNT_PROC;
}

bool mount_is_attached(MountKind kind)
{
    return kind != MOUNT_UNLISTED && kind != MOUNT_LINK && kind != MOUNT_FILE;
}

static MountKind kind_at(const Scope *scope, const char *path)
{
    const Zone zone = scope_decide(scope, path).zone;
    if (zone == ZONE_PRIVATE)
        return MOUNT_PRIVATE;
    if (zone_is_writable(zone))
        return MOUNT_WRITABLE;
    return zone_is_readable(zone) ? MOUNT_READ_ONLY : MOUNT_SEALED;
}

const Mount *plan_mount_at(const Plan *plan, const char *path)
{
    autopositions around = index_around(&plan->index, path);
    const Mount *found = plan->items;
    EACH(step, &around)
        if (mount_is_attached(plan->items[*step].kind) &&
            path_within(path, plan->items[*step].path))
            found = &plan->items[*step];
    return found;
}

MountKind plan_kind_at(const Plan *plan, const char *path)
{
    const MountKind kind = plan_mount_at(plan, path)->kind;
    if (kind == MOUNT_PROC || kind == MOUNT_PTYS)
        return MOUNT_PRIVATE;
    return kind == MOUNT_ROOT ? MOUNT_READ_ONLY : kind;
}

MountKind plan_kind_around(const Plan *plan, const char *path)
{
    autofree char *parent = path_parent(path);
    return plan_kind_at(plan, parent);
}

bool plan_has_writable(const Plan *plan, const char *top)
{
    EACH(mount, plan)
        if (path_within(mount->path, top) && mount_is_writable(mount->kind))
            return true;
    return mount_is_writable(plan_kind_at(plan, top));
}

/* Without a `source`, it shows the machine's file of the same path. */
static Mount *add_mount(Plan *plan, MountKind kind, const char *path, const char *source)
{
    autofree char *folder = path_parent(path);
    const size_t parent = plan->count ? (size_t)(plan_mount_at(plan, folder) - plan->items) : 0;
    char *copy = xstrdup(path);
    PUSH(plan, (Mount){kind, copy, source ? source : copy, .parent = parent});
    index_add(&plan->index, path);
    return &plan->items[plan->count - 1];
}

Mount mount_for_block(bool is_folder, const char *reads_as)
{
    if (is_folder)
        return (Mount){MOUNT_SEALED, .listable = reads_as != NULL};
    return (Mount){reads_as ? MOUNT_TEXT : MOUNT_MASK, .source = reads_as};
}

/* Programs save a file by renaming another over it, which works behind a link but not on a mount.
 */
static Mount mount_for_rule(MountKind kind, const Rule *rule)
{
    const bool is_folder = rule->file_id.kind == KIND_FOLDER;
    if (rule_is_copy_on_write(rule))
        return (Mount){MOUNT_READ_ONLY, .source = rule->kept_in, .is_overlay = true};
    if (rule->kept_in != NULL)
        return (Mount){is_folder ? MOUNT_KEPT : MOUNT_REDIRECT, .source = rule->kept_in};
    if (rule->zone == ZONE_PROTECTED && rule->reads_as != NULL)
        return (Mount){MOUNT_TEXT, .source = rule->reads_as};
    if (mount_shows_machine(kind) || (is_folder && kind == MOUNT_PRIVATE))
        return (Mount){.kind = kind};
    return mount_for_block(is_folder, rule_reads_as(rule));
}

static Mount *add_rule_mount(Plan *plan, MountKind kind, const Rule *rule)
{
    const FileId found = rule->file_id;
    const Mount wanted = mount_for_rule(kind, rule);
    Mount *mount = add_mount(plan, wanted.kind, rule->path, wanted.source);
    mount->listable = wanted.listable;
    mount->is_overlay = wanted.is_overlay;
    /* Other programs' sockets come and go. */
    mount->optional = mount->kind == MOUNT_MASK && rule->purpose == PURPOSE_SOCKET;
    /* An overlay shows other inodes, and the sandbox may have deleted the file from it. */
    mount->optional |= mount_is_made_file(mount->kind) && plan->items[mount->parent].is_overlay;
    mount->file_id = found;
    /* git replaces its configuration often, and a link covers one file as well as another. */
    mount->must_match = !mount->optional && mount->kind != MOUNT_REDIRECT && !found.to_create &&
                        found.kind != KIND_MISSING && found.kind != KIND_UNKNOWN &&
                        rule->purpose != PURPOSE_PRIVATE_DATA;
    return mount;
}

/* A mount point cannot be renamed, but a folder above it could be, and then replaced. */
static void pin_ancestors(const Scope *scope, const char *path, Set *seen, Set *pinned)
{
    autofree char *parent = path_parent(path);
    if (text_equal(parent, "/") || !set_add(seen, parent))
        return;
    autofree char *grandparent = path_parent(parent);
    if (kind_at(scope, parent) == MOUNT_WRITABLE && kind_at(scope, grandparent) == MOUNT_WRITABLE)
        set_add(pinned, parent);
    pin_ancestors(scope, parent, seen, pinned);
}

/* The folders and links in writable places to mount on themselves, so that none can be renamed. */
static Set find_pinned(const Scope *scope, bool for_missing)
{
    autoset seen = {0};
    Set pinned = {0};
    EACH(rule, &scope->rules) {
        const bool missing = rule->file_id.kind == KIND_MISSING;
        if (rule->zone != ZONE_WRITABLE && missing == for_missing && !rule_is_later_socket(rule) &&
            (missing ? scope_decide(scope, rule->path).pending != NULL
                     : kind_at(scope, rule->path) != MOUNT_WRITABLE))
            pin_ancestors(scope, rule->path, &seen, &pinned);
    }
    EACH(link, &scope->links) {
        if (link->pinned && kind_at(scope, link->path) == MOUNT_WRITABLE) {
            set_add(&pinned, link->path);
            pin_ancestors(scope, link->path, &seen, &pinned);
        }
    }
    return pinned;
}

static void plan_devices(Plan *plan)
{
    static const struct {
        MountKind kind;
        const char *path;
        const char *target;
    } steps[] = {
        {MOUNT_PRIVATE, "/dev", NULL},
        {MOUNT_PRIVATE, "/dev/shm", NULL},
        {MOUNT_PTYS, "/dev/pts", NULL},
        {MOUNT_DEVICE, "/dev/null", NULL},
        {MOUNT_DEVICE, "/dev/zero", NULL},
        {MOUNT_DEVICE, "/dev/full", NULL},
        {MOUNT_DEVICE, "/dev/random", NULL},
        {MOUNT_DEVICE, "/dev/urandom", NULL},
        {MOUNT_DEVICE, "/dev/tty", NULL},
        {MOUNT_LINK, "/dev/ptmx", "pts/ptmx"},
        {MOUNT_LINK, "/dev/fd", "/proc/self/fd"},
        {MOUNT_LINK, "/dev/stdin", "/proc/self/fd/0"},
        {MOUNT_LINK, "/dev/stdout", "/proc/self/fd/1"},
        {MOUNT_LINK, "/dev/stderr", "/proc/self/fd/2"},
    };
    for (size_t i = 0; i < COUNT(steps); i++)
        add_mount(plan, steps[i].kind, steps[i].path, steps[i].target);
}

/*
 * Whether the folder around it gives the path its zone. A revoked path may become private, and a
 * lasting private folder holds no secret of the machine's that would need a cover.
 */
static bool is_redundant(const Plan *plan, MountKind kind, const Rule *rule)
{
    const MountKind around = plan_kind_around(plan, rule->path);
    if (kind == MOUNT_SEALED && around == MOUNT_KEPT)
        return rule->purpose != PURPOSE_OWN && rule->purpose != PURPOSE_BLOCK;
    return kind == around ||
           (rule->purpose == PURPOSE_REVOKED && kind == MOUNT_SEALED && around == MOUNT_PRIVATE);
}

static bool has_substitute(const Rule *rule)
{
    return rule->kept_in != NULL || rule->reads_as != NULL;
}

static void plan_rule(Plan *plan, const Scope *scope, const Rule *rule)
{
    const MountKind kind = kind_at(scope, rule->path);
    const MountKind around = plan_kind_around(plan, rule->path);
    const FileKind found = rule->file_id.kind;
    const bool is_device = rule->purpose == PURPOSE_DEVICE && kind == MOUNT_WRITABLE;

    if (rule->purpose == PURPOSE_KERNEL && text_equal(rule->path, "/proc")) {
        add_mount(plan, MOUNT_PROC, rule->path, NULL);
    } else if (rule->purpose == PURPOSE_KERNEL) {
        plan_devices(plan);
    } else if (is_device || (has_substitute(rule) && found != KIND_MISSING)) {
        add_rule_mount(plan, is_device ? MOUNT_DEVICE : kind, rule);
    } else if (is_redundant(plan, kind, rule) ||
               (kind == MOUNT_PRIVATE && rule_is_private_file(rule))) {
        if (kind == MOUNT_SEALED && text_equal(rule->path, scope->home))
            add_mount(plan, MOUNT_UNLISTED, rule->path, NULL);
    } else if (found == KIND_MISSING || found == KIND_UNKNOWN) {
        if (kind == MOUNT_PRIVATE && around != MOUNT_KEPT && !mount_shows_machine(around))
            add_mount(plan, kind, rule->path, NULL);
    } else if (mount_shows_machine(kind) || found == KIND_FOLDER || mount_shows_machine(around)) {
        add_rule_mount(plan, kind, rule);
    }
}

/* Of the rules at a path, the one whose mount is made. Only one that decides has a substitute. */
static Rule rule_at(const Scope *scope, const char *path)
{
    const Rule *deciding = scope_decide(scope, path).rule;
    const Rule *found = deciding && text_equal(deciding->path, path) ? deciding : NULL;
    autorules matches = scope_matches(scope, path);
    EACH(rule, &matches)
        if (text_equal((*rule)->path, path) &&
            (found == NULL || (*rule)->purpose == PURPOSE_KERNEL ||
             (*rule)->purpose == PURPOSE_DEVICE))
            found = *rule;
    const Rule *own = private_data_around(scope, path);
    if (own != NULL && text_equal(own->path, path))
        return *own;
    Rule rule = found ? *found : (Rule){0};
    if (found != deciding)
        rule.reads_as = rule.kept_in = NULL;
    return rule;
}

static void plan_session(Plan *plan, const Session *session)
{
    if (mount_shows_machine(plan_kind_around(plan, PLAN_SESSION_FOLDER)))
        add_mount(plan, MOUNT_SEALED, PLAN_SESSION_FOLDER, NULL);
    add_mount(plan, MOUNT_READ_ONLY, PLAN_SESSION_FOLDER "/" SESSION_BINARY, session->binary);
    add_mount(plan, MOUNT_UNLISTED, PLAN_SOCKET_FOLDER, NULL);
    EACH(file, &session->files) {
        autofree char *path = path_join(PLAN_SESSION_FOLDER, file->name);
        add_mount(plan, MOUNT_FILE, path, file->text);
    }
}

static void plan_stand_ins(Plan *plan, const Session *session)
{
    EACH(file, &session->stand_ins)
        if (plan_mount_at(plan, file->path)->listable)
            add_mount(plan, file->is_link ? MOUNT_LINK : MOUNT_FILE, file->path, file->text);
}

static void cover_in_etc(Plan *plan, const char *name, const char *text)
{
    autofree char *covered = path_join("/etc", name);
    add_mount(plan, MOUNT_TEXT, covered, intern(text))->optional = true;
}

/* The text of an nsswitch.conf, with DNS as the first source of hosts. */
static char *with_dns_first(const char *nsswitch)
{
    autolist lines = list_split(nsswitch, "\n");
    Buffer text = {0};
    EACH(line, &lines) {
        const char *start = *line + strspn(*line, " \t");
        if (text_starts(start, "hosts") && strchr(start, ':') != NULL)
            buffer_printf(&text, "hosts: dns %s\n", strchr(start, ':') + 1);
        else
            buffer_printf(&text, "%s\n", *line);
    }
    return buffer_finish(&text);
}

/*
 * Every name has to go to the gate's resolver as it is spelled, even one that the machine has in
 * its hosts file. Covering that file is not enough: nsswitch.conf may never get to DNS, and the
 * kernel cannot cover a bind mount whose source was deleted.
 */
static void plan_resolver(Plan *plan, const Session *session)
{
    cover_in_etc(plan, "resolv.conf", "nameserver 127.0.0.1\nsearch .\noptions ndots:0\n");
    autofree char *hosts =
        xasprintf("127.0.0.1 localhost\n::1 localhost\n127.0.1.1 %s\n", session->hostname);
    cover_in_etc(plan, "hosts", hosts);
    if (session->nsswitch != NULL) {
        autofree char *nsswitch = with_dns_first(session->nsswitch);
        cover_in_etc(plan, "nsswitch.conf", nsswitch);
    }
}

/* Whatever a rule has hidden, covered or opened stays as the rule has it. */
static void plan_system_files(Plan *plan, const Scope *scope, const Session *session)
{
    EACH(file, &session->backend->system_files)
        if (scope_decide(scope, file->name).zone == ZONE_READ_ONLY &&
            plan_kind_at(plan, file->name) == MOUNT_READ_ONLY)
            add_mount(plan, MOUNT_TEXT, file->name, file->text)->optional = true;
}

/*
 * A private file is covered by a link into the runtime folder. SQLite follows the link, and so
 * keeps its journals there too, where it can create and delete them.
 */
static void plan_private_files(Plan *plan, const Scope *scope, const Session *session)
{
    EACH(rule, &scope->rules) {
        if (!rule_is_private_file(rule) || scope_decide(scope, rule->path).rule != rule ||
            plan_kind_around(plan, rule->path) != MOUNT_WRITABLE)
            continue;
        autofree char *name = naming_encode(NAMING_DASHES, rule->path);
        autofree char *target = xasprintf("%s/.private%s", session->backend->runtime, name);
        add_mount(plan, MOUNT_REDIRECT, rule->path, intern(target))->optional = true;
    }
}

static bool is_in_kernel_folder(const Scope *scope, const char *path)
{
    const Rule *rule = scope_decide(scope, path).rule;
    return rule != NULL && rule->purpose == PURPOSE_KERNEL;
}

static void mark_mounts_around(const Plan *plan, const Mount *inner)
{
    autopositions around = index_around(&plan->index, inner->path);
    EACH(step, &around) {
        Mount *outer = &plan->items[*step];
        outer->has_writable |= inner->kind == MOUNT_WRITABLE;
        outer->has_covers |= plan->items[inner->parent].kind == MOUNT_WRITABLE &&
                             path_below(inner->path, outer->path);
    }
}

Plan plan_make(const Scope *scope, const Session *session)
{
    return plan_make_for_change(scope, session, NULL);
}

Plan plan_make_for_change(const Scope *scope, const Session *session, const char *changed)
{
    autoset pinned = find_pinned(scope, false);
    autoset pinned_if_there = find_pinned(scope, true);
    autolist paths = {0};
    list_extend(&paths, &pinned_if_there.list);
    list_extend(&paths, &pinned.list);
    EACH(rule, &scope->rules)
        list_add(&paths, rule->path);
    list_sort(&paths);

    Plan plan = {0};
    add_mount(&plan, MOUNT_ROOT, "/", NULL);
    EACH(path, &paths) {
        if (path != paths.items && text_equal(*path, path[-1]))
            continue;
        const bool is_pinned = set_has(&pinned, *path) || set_has(&pinned_if_there, *path);
        if (text_equal(*path, changed)) {
            /* A block around it may decide, once the exception for this path has gone. */
            const Rule own = rule_at(scope, changed);
            const Rule *deciding = scope_decide(scope, changed).rule;
            const Rule *rule = text_equal(deciding->path, changed) ? deciding : &own;
            const MountKind kind = kind_at(scope, changed);
            const bool redundant = !is_pinned && is_redundant(&plan, kind, rule);
            add_rule_mount(&plan, kind, rule)->redundant = redundant;
        } else if (is_pinned) {
            add_mount(&plan, MOUNT_WRITABLE, *path, NULL)->optional = !set_has(&pinned, *path);
        } else {
            const Rule rule = rule_at(scope, *path);
            plan_rule(&plan, scope, &rule);
        }
    }
    const Mount *home = plan_mount_at(&plan, scope->home);
    EACH(mount, &plan) {
        mount->layer = session->layer;
        mount->hides_home = mount == home && mount->kind == MOUNT_SEALED;
    }
    EACH(link, &scope->links)
        if (!link->pinned && !mount_shows_machine(plan_kind_around(&plan, link->path)) &&
            !is_in_kernel_folder(scope, link->path))
            add_mount(&plan, MOUNT_LINK, link->path, link->target);
    plan_session(&plan, session);
    plan_private_files(&plan, scope, session);
    plan_system_files(&plan, scope, session);
    if (scope->network == NETWORK_FILTER)
        plan_resolver(&plan, session);
    plan_stand_ins(&plan, session);
    EACH(mount, &plan)
        mark_mounts_around(&plan, mount);
    return plan;
}

void plan_free(Plan *plan)
{
    EACH(mount, plan)
        free(mount->path);
    free(plan->items);
    index_free(&plan->index);
    *plan = (Plan){0};
}
