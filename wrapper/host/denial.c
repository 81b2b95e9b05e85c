#include "wrapper/host/denial.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/place.h"

/* Programs try these in passing, and do well without them. */
static const char *const idle_reads[] = {"*/.npmrc",     "*/.yarnrc*", "*/.netrc",
                                         "*/.curlrc",    "*/.wgetrc",  "*/.editorconfig",
                                         "*/.*_history", "*/.viminfo", "*/.lesshst"};
static const char *const idle_writes[] = {"*/__pycache__*", "*.pyc*",       "*/.zcompdump*",
                                          "*/.*_history*",  "*/.viminf*",   "*/.lesshs*",
                                          "*/.pyenv-shim",  "*/.wget-hsts", "*/.git/config"};

static bool is_among(const char *path, const char *const *patterns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (fnmatch(patterns[i], path, 0) == 0)
            return true;
    return false;
}

bool denial_judge(const Scope *scope, const char *path, bool writes, Denial *denial)
{
    autoplace place = place_locate(path);
    const Zone zone = scope_decide(scope, place.real).zone;
    if (zone == ZONE_PRIVATE || (writes ? zone_is_writable(zone) : zone_is_readable(zone)))
        return false;

    /* `mkdir -p` tries each folder on its way. */
    if (writes && place.identity.kind == KIND_FOLDER)
        return false;
    /* Many programs look into every folder above their own. */
    const bool is_above = !writes && path_within(scope->folder, place.real);
    if (is_above || (writes ? is_among(place.real, idle_writes, COUNT(idle_writes))
                            : is_among(place.real, idle_reads, COUNT(idle_reads))))
        return false;
    autofree char *existing = writes && place.identity.kind == KIND_MISSING
                                  ? path_parent(place.real)
                                  : xstrdup(place.real);
    if (place.identity.kind == KIND_SPECIAL || access(existing, writes ? W_OK : R_OK) != 0)
        return false;

    const bool grantable = !zone_restricts(zone) && !path_within(scope->home, existing);
    *denial = (Denial){steal(&place.real), grantable ? steal(&existing) : NULL};
    return true;
}

bool denial_of_look_matters(const Scope *scope, const char *path)
{
    autoplace place = place_locate(path);
    autofree char *parent = path_parent(place.real);
    if (scope_decide(scope, place.real).zone == ZONE_BLOCKED)
        return !zone_is_readable(scope_decide(scope, parent).zone);
    EACH(rule, &scope->rules)
        if (!zone_restricts(rule->zone) && path_within(rule->path, place.real))
            return false;
    const char *rest = place.real + (path_below(place.real, scope->home) ? strlen(scope->home) : 0);
    return strstr(rest, "/.") == NULL;
}

void denial_free(Denial *denial)
{
    free(denial->path);
    free(denial->grant);
}
