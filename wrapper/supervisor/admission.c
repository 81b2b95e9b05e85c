/* Which paths a running sandbox may be given: those that a start would grant without a warning. */
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/place.h"
#include "wrapper/supervisor/state.h"

static bool has_opened(const Scope *fresh, const char *path)
{
    EACH(notice, &fresh->notices)
        if (notice->kind == NOTICE_OPENED && text_equal(notice->subject, path))
            return true;
    return false;
}

/* The machine's own temp and runtime folders hold the sockets of the whole desktop. */
static bool hides_private_folder(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (rule->zone == ZONE_PRIVATE && path_within(rule->path, path))
            return true;
    return false;
}

bool admission_surrounds_writable(const Scope *scope, const char *path, Error *error)
{
    EACH(rule, &scope->rules) {
        if (rule->zone != ZONE_WRITABLE || !path_below(rule->path, path))
            continue;
        autofree char *shown = path_abbreviate(rule->path, scope->home);
        return !fail(error, _("the writable path %s lies in it, so that needs a new start"), shown);
    }
    return false;
}

static bool is_in_git_folder(const char *path)
{
    return strstr(path, "/.git/") != NULL;
}

/*
 * Only the grant is mounted anew, and a repository in it may keep its hooks in another one.
 * A git folder elsewhere is new since the start, and not this grant's doing.
 */
static bool protects_elsewhere(const Scope *scope, const Scope *fresh, const char *path)
{
    EACH(rule, &fresh->rules) {
        if (rule->zone == ZONE_PROTECTED && !path_within(rule->path, path) &&
            !is_in_git_folder(rule->path) &&
            zone_is_writable(scope_decide(scope, rule->path).zone) &&
            !zone_is_writable(scope_decide(fresh, rule->path).zone))
            return true;
    }
    return false;
}

bool admission_foresee(const Supervisor *supervisor, const Entry *grant, Scope *fresh,
                       Identity *identity, Error *error)
{
    const Launch *launch = supervisor->launch;
    const bool writable = grant->key == KEY_WRITABLE;
    autoplace place = place_locate(grant->value);
    autofree char *shown = path_abbreviate(grant->value, launch->scope->home);
    *identity = place.identity;
    if (!text_equal(place.real, grant->value))
        return fail(error, _("%s has changed since you were asked"), shown);
    if (writable && launch->scope->review)
        return fail(error, _("cannot make %s writable in read-only mode"), shown);
    if (writable && sandbox_can_change &&
        admission_surrounds_writable(launch->scope, grant->value, error))
        return false;
    if (!launch->advisor.foresee(launch->advisor.context, grant, fresh, error))
        return false;
    const Zone zone = scope_decide(fresh, grant->value).zone;
    if (hides_private_folder(launch->scope, grant->value) ||
        (writable && (!zone_is_writable(zone) || has_opened(fresh, grant->value) ||
                      protects_elsewhere(launch->scope, fresh, grant->value) ||
                      scope_decide(launch->scope, grant->value).zone == ZONE_PROTECTED ||
                      is_in_git_folder(grant->value))))
        return fail(error, _("%s can be granted only at a start, if at all"), shown);
    return true;
}

bool admission_check(const Supervisor *supervisor, const Entry *grant, Identity *identity,
                     Error *error)
{
    autoscope fresh = {0};
    return admission_foresee(supervisor, grant, &fresh, identity, error);
}
