#include "wrapper/scope/scope.h"

#include "base/text.h"

bool zone_is_readable(Zone zone)
{
    return zone == ZONE_READ_ONLY || zone == ZONE_PROTECTED || zone_is_writable(zone);
}

bool zone_is_writable(Zone zone)
{
    return zone == ZONE_WRITABLE;
}

bool zone_restricts(Zone zone)
{
    return zone == ZONE_BLOCKED || zone == ZONE_PROTECTED;
}

bool verdict_hides(Verdict verdict)
{
    return verdict.zone == ZONE_INVISIBLE || verdict.rule->purpose == PURPOSE_PRIVATE_DATA;
}

Zone verdict_once_present(Verdict verdict)
{
    return verdict.pending != NULL ? verdict.pending->zone : verdict.zone;
}

bool file_id_equal(FileId a, FileId b)
{
    return a.device == b.device && a.inode == b.inode;
}

bool rule_is_private_file(const Rule *rule)
{
    return rule->zone == ZONE_PRIVATE && rule->purpose == PURPOSE_SCRATCH &&
           rule->file_id.kind == KIND_FILE;
}

/* What the user blocks lies in a project, where copying and loading programs expect to open it. */
const char *rule_reads_as(const Rule *rule)
{
    return rule->purpose == PURPOSE_BLOCK && rule->reads_as == NULL ? "" : rule->reads_as;
}

bool rule_is_copy_on_write(const Rule *rule)
{
    return rule->zone == ZONE_READ_ONLY && rule->kept_in != NULL;
}

bool rule_is_live_grant(const Rule *rule)
{
    return rule->origin.layer == LAYER_LIVE && rule->purpose == PURPOSE_GRANT;
}

/* A rule for the start of a name is found by way of its folder. */
static void push_rule(Scope *scope, Rule rule)
{
    const size_t folder = (size_t)(strrchr(rule.path, '/') - rule.path);
    PUSH(&scope->rules, rule);
    index_add_part(&scope->rules.index, rule.path,
                   rule_is_prefix(&rule) ? MAX(folder, 1) : strlen(rule.path));
}

void scope_add_rule(Scope *scope, const Rule *rule)
{
    Rule copy = *rule;
    copy.path = xstrdup(rule->path);
    push_rule(scope, copy);
}

void scope_remove_rules(Scope *scope, const Positions *positions)
{
    if (positions->count == 0)
        return;
    EACH(at, positions)
        free(steal(&scope->rules.items[*at].path));
    autofree Rule *old = scope->rules.items;
    const size_t count = scope->rules.count;
    scope->rules.items = NULL;
    scope->rules.count = 0;
    index_free(&scope->rules.index);
    for (size_t i = 0; i < count; i++)
        if (old[i].path != NULL)
            push_rule(scope, old[i]);
}

bool rule_is_later_socket(const Rule *rule)
{
    return rule->origin.layer == LAYER_LIVE && rule->purpose == PURPOSE_SOCKET;
}

bool rule_is_prefix(const Rule *rule)
{
    return rule->purpose == PURPOSE_SIBLING;
}

void scope_notice(Scope *scope, NoticeKind kind, const char *subject)
{
    EACH(notice, &scope->notices)
        if (notice->kind == kind && text_equal(notice->subject, subject))
            return;
    PUSH(&scope->notices, (Notice){kind, xstrdup(subject)});
}

bool links_have(const Links *links, const Link *link)
{
    EACH(known, links)
        if (known->pinned == link->pinned && text_equal(known->path, link->path))
            return true;
    return false;
}

void links_add(Links *links, const Link *link)
{
    if (!links_have(links, link))
        PUSH(links, (Link){xstrdup(link->path), xstrdup(link->target), link->pinned});
}

void links_free(Links *links)
{
    EACH(link, links) {
        free(link->path);
        free(link->target);
    }
    free(links->items);
}

bool watch_is_for_settings(WatchKind kind)
{
    return kind == WATCH_SETTINGS || kind == WATCH_ALL_SETTINGS;
}

bool watch_is_for_content(WatchKind kind)
{
    return kind == WATCH_FILE || watch_is_for_settings(kind) || kind == WATCH_GIT_OPERATION ||
           kind == WATCH_GIT_FILE;
}

bool watch_is_for_repository(WatchKind kind)
{
    return kind == WATCH_REPOSITORY || kind == WATCH_SUPERPROJECT;
}

Watch watch_copy(const Watch *watch)
{
    Watch copy = {xstrdup(watch->path), .kind = watch->kind};
    list_extend(&copy.harmless, &watch->harmless);
    list_extend(&copy.hooks_paths, &watch->hooks_paths);
    return copy;
}

void watch_free(Watch *watch)
{
    free(watch->path);
    list_free(&watch->harmless);
    list_free(&watch->hooks_paths);
}

void watches_add_copy(Watches *watches, const Watch *watch)
{
    EACH_FOUND(at, &watches->index, watch->path) {
        const Watch *known = &watches->items[at];
        if (text_equal(known->path, watch->path) &&
            (known->kind == watch->kind ||
             (watch_is_for_repository(known->kind) && watch_is_for_repository(watch->kind))))
            return;
    }
    PUSH(watches, watch_copy(watch));
    index_add(&watches->index, watch->path);
}

void watches_add(Watches *watches, const char *path, WatchKind kind)
{
    autofree char *own = xstrdup(path);
    watches_add_copy(watches, &(Watch){own, .kind = kind});
}

void watches_free(Watches *watches)
{
    EACH(watch, watches)
        watch_free(watch);
    free(watches->items);
    index_free(&watches->index);
}

Scope scope_copy_paths(const Scope *scope)
{
    Scope copy = {.home = xstrdup(scope->home),
                  .workspace = xstrdup(scope->workspace),
                  .folder = xstrdup(scope->folder),
                  .network = scope->network,
                  .read_only_mode = scope->read_only_mode,
                  .asks = scope->asks,
                  .nesting = scope->nesting,
                  .restricts_missing = scope->restricts_missing};
    EACH(rule, &scope->rules)
        scope_add_rule(&copy, rule);
    EACH(link, &scope->links)
        PUSH(&copy.links, (Link){xstrdup(link->path), xstrdup(link->target), link->pinned});
    EACH(watch, &scope->watches)
        watches_add_copy(&copy.watches, watch);
    list_extend(&copy.command_keys, &scope->command_keys);
    return copy;
}

void scope_swap_paths(Scope *a, Scope *b)
{
    const Scope was = *a;
    a->rules = b->rules;
    a->links = b->links;
    a->watches = b->watches;
    b->rules = was.rules;
    b->links = was.links;
    b->watches = was.watches;
}

bool scope_has_gate(const Scope *scope)
{
    return scope->network == NETWORK_FILTER ||
           (scope->network == NETWORK_OPEN && scope->secrets.count > 0);
}

void scope_free(Scope *scope)
{
    secrets_free(&scope->secrets);
    watches_free(&scope->watches);
    list_free(&scope->command_keys);
    free(scope->name);
    free(scope->label);
    free(scope->launcher);
    free(scope->shell);
    free(scope->home);
    free(scope->workspace);
    free(scope->folder);
    filter_free(&scope->filter);
    list_free(&scope->seatbelt.services);
    list_free(&scope->seatbelt.allowances);
    list_free(&scope->seatbelt.appended);
    list_free(&scope->variables);
    EACH(rule, &scope->rules)
        free(rule->path);
    free(scope->rules.items);
    index_free(&scope->rules.index);
    free(scope->patterns.items);
    links_free(&scope->links);
    EACH(notice, &scope->notices)
        free(notice->subject);
    free(scope->notices.items);
    *scope = (Scope){0};
}
