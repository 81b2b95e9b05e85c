#include "wrapper/supervisor/live_feature.h"

#include "wrapper/scope/amend.h"

static bool add_path(const LiveFeature *feature, const Scope *fresh, const char *path)
{
    const Rule *rule = scope_decide(fresh, path).rule;
    autoscope next = scope_copy_paths(feature->scope);
    scope_adopt_from_feature(&next, fresh, path, feature->name);
    if (!(rule->purpose == PURPOSE_SERVICE
              ? sandbox_change_socket(feature->sandbox, &next, feature->session, rule, true,
                                      feature->error)
              : sandbox_change(feature->sandbox, &next, feature->session, path, feature->error)))
        return false;
    scope_swap_paths(feature->scope, &next);
    return true;
}

static bool add_links(const LiveFeature *feature, const Proposal *proposal)
{
    EACH(link, &proposal->links) {
        if (!sandbox_add_link(feature->sandbox, feature->scope, feature->session, link,
                              feature->error))
            return false;
        links_add(&feature->scope->links, link);
    }
    return true;
}

bool live_feature_allow(const LiveFeature *feature, const Proposal *proposal)
{
    EACH(path, &proposal->paths)
        if (!add_path(feature, &proposal->fresh, *path))
            return false;
    return add_links(feature, proposal);
}

Scope live_feature_without(const LiveFeature *feature)
{
    Scope next = scope_copy_paths(feature->scope);
    autolist paths = scope_feature_paths(&next, feature->name);
    EACH(path, &paths)
        scope_withdraw_from_feature(&next, *path, feature->name);
    return next;
}

bool live_feature_revoke(const LiveFeature *feature)
{
    autolist paths = scope_feature_paths(feature->scope, feature->name);
    for (size_t i = paths.count; i-- > 0;) {
        const char *path = paths.items[i];
        const Rule rule = *scope_decide(feature->scope, path).rule;
        const bool came_later =
            rule.purpose == PURPOSE_SERVICE && rule.file_id.kind == KIND_MISSING;
        scope_withdraw_from_feature(feature->scope, path, feature->name);
        if (!(came_later ? sandbox_change_socket(feature->sandbox, feature->scope, feature->session,
                                                 &rule, false, feature->error)
                         : sandbox_change(feature->sandbox, feature->scope, feature->session, path,
                                          feature->error)))
            return false;
    }
    return true;
}
