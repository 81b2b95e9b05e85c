/* `allow` and `revoke` from outside, and `request` from inside. */
#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/inside.h"
#include "wrapper/control/running.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/store/taint_log.h"

/* A host as it is, or a path made absolute. `*suffix` is its ":ro", or "". */
static char *read_subject(const Invocation *invocation, const char **suffix, Error *error)
{
    const char *subject = invocation->subject;
    *suffix = text_ends(subject, ":ro") ? ":ro" : "";
    autofree char *bare = text_before(subject, ":ro");
    if (argument_is_path(bare) || *bare == '.')
        return machine_absolute_path(invocation->machine, bare, error);
    Target rule;
    if (**suffix == '\0' && target_parse(bare, &rule))
        return target_format(&rule);
    fail(error, _("\"%s\" is not a host"), subject);
    advise(error, _("A path needs a slash: ./%s"), subject);
    return NULL;
}

static char *choose_id(const Invocation *invocation, Error *error)
{
    AUTO(running_free) Runnings all = running_list(invocation->machine);
    const Running *chosen = NULL;
    size_t matches = 0;
    EACH(running, &all) {
        if (invocation->id == NULL || text_equal(invocation->id, running->id) ||
            text_equal(invocation->id, running->scope.name)) {
            chosen = running;
            matches++;
        }
    }
    if (matches == 1)
        return xstrdup(chosen->id);
    if (matches > 1)
        fail(error, "%s", _("several sandboxes are running; pick one with --id ID"));
    else if (invocation->id != NULL)
        fail(error, _("no sandbox %s is running"), invocation->id);
    else
        fail(error, "%s", _("no sandbox is running"));
    if (all.count > 0)
        advise(error, "%s", _("See scopeshelf ps"));
    return NULL;
}

static char *real_path_of(const Machine *machine, const char *path, Error *error)
{
    autoresolved resolved = resolve_path(path);
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_log_read(machine, &taint_log, error))
        return NULL;
    const Link *link = taint_first_link(&taint_log, &resolved);
    if (link == NULL)
        return steal(&resolved.real);
    fail(error, _("it leads to %s through %s, which a sandbox can write"), resolved.real,
         link->path);
    advise(error, _("If that is the place you mean, name %s itself."), resolved.real);
    return NULL;
}

static int change(const Invocation *invocation, bool allows, Error *error)
{
    const char *suffix;
    autofree char *subject = read_subject(invocation, &suffix, error);
    autofree char *real = subject && *subject == '/'
                              ? real_path_of(invocation->machine, subject, error)
                              : xstrdup(subject);
    autofree char *id = real ? choose_id(invocation, error) : NULL;
    autofree char *what = id ? xasprintf("%s%s", real, suffix) : NULL;
    if (id == NULL ||
        !running_change(invocation->machine, id, allows ? "allow" : "revoke", what, error))
        return STATUS_FAILURE;
    if (allows)
        say(_("allowed %s in the sandbox %s"), what, id);
    else
        say(_("revoked %s in the sandbox %s"), what, id);
    if (!allows && *what == '/')
        say("%s", _("a program that works in it, or has a file open, keeps that until it ends"));
    return 0;
}

int command_allow(const Invocation *invocation, Error *error)
{
    return change(invocation, true, error);
}

int command_revoke(const Invocation *invocation, Error *error)
{
    return change(invocation, false, error);
}

int command_request(const Invocation *invocation, Error *error)
{
    if (sandbox_enclosing() == NULL) {
        fail(error, "%s", _("this works only inside a sandbox"));
        advise(error, "%s", _("From outside, use scopeshelf allow."));
        return STATUS_FAILURE;
    }
    const char *suffix;
    autofree char *subject = read_subject(invocation, &suffix, error);
    if (subject == NULL)
        return STATUS_FAILURE;
    autofree char *real = *subject == '/' ? file_real_path(subject) : NULL;
    autofree char *what = xasprintf("%s%s", real ? real : subject, suffix);
    bool agreed = false;
    autofree char *reason = inside_call("request", what, &agreed);
    if (agreed)
        say(_("allowed: %s"), invocation->subject);
    else
        fail(error, _("not allowed: %s: %s"), invocation->subject,
             reason && *reason ? reason : _("the question was not answered"));
    return !agreed;
}
