#include "wrapper/bubblewrap/posts.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "base/path.h"
#include "base/text.h"

static void add(Posts *posts, const Scope *scope, const char *path, Post post)
{
    EACH(known, posts)
        if (text_equal(known->path, path) &&
            MAX(known->kind, POST_FILE) == MAX(post.kind, POST_FILE))
            return;
    autofree char *parent = path_parent(path);
    const Verdict around = scope_decide(scope, parent);
    post.path = xstrdup(path);
    post.top = around.zone == ZONE_WRITABLE ? around.rule->path : NULL;
    PUSH(posts, post);
}

static void add_restriction(Posts *posts, const Scope *scope, const Plan *plan, const Rule *rule)
{
    Scope in_full = *scope;
    in_full.guards_missing = true;
    const MountKind around = plan_kind_around(plan, rule->path);
    const Zone zone =
        mount_shows_host(around) ? scope_decide(&in_full, rule->path).zone : ZONE_INVISIBLE;
    const bool missing = rule->identity.kind == KIND_MISSING;
    const bool is_git = rule->purpose == PURPOSE_GIT || rule->purpose == PURPOSE_GIT_CONFIG;

    if (zone == ZONE_BLOCKED)
        add(posts, scope, rule->path, (Post){POST_BLOCKED, .missing = missing});
    if (around != MOUNT_WRITABLE || (zone != ZONE_PROTECTED && zone != ZONE_READ_ONLY))
        return;
    /* It would send git to another configuration and other hooks. */
    const bool redirects = is_git && missing && text_ends(rule->path, "/commondir");
    add(posts, scope, rule->path,
        (Post){redirects ? POST_FORBIDDEN : POST_READ_ONLY, .missing = missing});
    autofree char *lock = xasprintf("%s.lock", rule->path);
    if (is_git && text_ends(lock, "/config.lock"))
        add(posts, scope, lock, (Post){.kind = POST_GIT_LOCK});
}

Posts posts_make(const Scope *scope, const Plan *plan)
{
    Posts posts = {0};
    EACH(rule, &scope->rules)
        add_restriction(&posts, scope, plan, rule);
    EACH(mount, plan) {
        if (mount->kind == MOUNT_COVER)
            add(&posts, scope, mount->path, (Post){POST_COVER, .mount = mount});
        if (mount->identity.kind == KIND_FILE && mount_shows_host(mount->kind))
            add(&posts, scope, mount->path, (Post){POST_FILE, .mount = mount});
    }
    EACH(watch, &scope->watches)
        if (watch->kind != WATCH_REPOSITORY)
            add(&posts, scope, watch->path, (Post){.kind = POST_WATCHED});
    return posts;
}

void posts_free(Posts *posts)
{
    EACH(post, posts)
        free(post->path);
    free(posts->items);
}
