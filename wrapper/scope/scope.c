#include "wrapper/scope/scope.h"

#include <stdlib.h>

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

void scope_notice(Scope *scope, NoticeKind kind, const char *subject)
{
    EACH(notice, &scope->notices)
        if (notice->kind == kind && text_equal(notice->subject, subject))
            return;
    PUSH(&scope->notices, (Notice){kind, xstrdup(subject)});
}

void links_add(Links *links, const Link *link)
{
    EACH(known, links)
        if (known->guards == link->guards && text_equal(known->path, link->path))
            return;
    PUSH(links, (Link){xstrdup(link->path), xstrdup(link->target), link->guards});
}

void links_free(Links *links)
{
    EACH(link, links) {
        free(link->path);
        free(link->target);
    }
    free(links->items);
}

void watches_add(Watches *watches, const char *path, WatchKind kind)
{
    EACH(known, watches)
        if (text_equal(known->path, path))
            return;
    PUSH(watches, (Watch){xstrdup(path), kind});
}

void watches_free(Watches *watches)
{
    EACH(watch, watches)
        free(watch->path);
    free(watches->items);
}

void scope_free(Scope *scope)
{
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
    links_free(&scope->links);
    EACH(notice, &scope->notices)
        free(notice->subject);
    free(scope->notices.items);
    *scope = (Scope){0};
}
