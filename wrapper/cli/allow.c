/* `allow` and `revoke` from outside, and `request` from inside. */
#include "base/file.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/inside.h"
#include "wrapper/control/running.h"
#include "wrapper/sandbox/sandbox.h"

/* Returns the host, or the path made absolute. `*suffix` gets the ":ro" of a path, or "". */
static char *read_subject(const Invocation *invocation, const char **suffix, Error *error)
{
    const char *subject = invocation->subject;
    *suffix = text_ends(subject, ":ro") ? ":ro" : "";
    autofree char *bare = text_before(subject, ":ro");
    if (subject_is_path(bare))
        return machine_absolute_path(invocation->machine, bare, error);
    Target rule;
    if (**suffix == '\0' && target_parse(bare, &rule))
        return target_format(&rule);
    fail(error, _("\"%s\" is not a host"), subject);
    advise(error, _("A path needs a slash: ./%s"), subject);
    return NULL;
}

/* Each as ipc/control.h spells a SUBJECT. */
static bool list_subjects(const Invocation *invocation, List *subjects, Error *error)
{
    EACH(entry, &invocation->layer) {
        const char *flag = entry->key == KEY_ENABLE    ? "enable"
                           : entry->key == KEY_PUBLISH ? "publish"
                                                       : "host-port";
        list_take(subjects, xasprintf("--%s=%s", flag, entry->value));
    }
    if (invocation->subject == NULL)
        return true;
    const char *suffix;
    autofree char *subject = read_subject(invocation, &suffix, error);
    autofree char *real = subject && *subject == '/'
                              ? running_resolve_path(invocation->machine, subject, error)
                              : xstrdup(subject);
    if (real != NULL)
        list_take(subjects, xasprintf("%s%s", real, suffix));
    return real != NULL;
}

static int allow_or_revoke(const Invocation *invocation, bool allows, Error *error)
{
    const char *verb = allows ? "allow" : "revoke";
    autolist subjects = {0};
    if (!list_subjects(invocation, &subjects, error))
        return STATUS_FAILURE;
    if (subjects.count == 0)
        return command_fail(error, _("an argument is missing: scopeshelf %s %s"), verb,
                            allows ? "PATH[:ro]|HOST" : "PATH|HOST");
    autofree char *id = running_choose(invocation->machine, invocation->id, error);
    EACH(what, &subjects) {
        if (id == NULL || !running_change(invocation->machine, id, verb, *what, error))
            return STATUS_FAILURE;
        say(allows ? _("allowed %s in the sandbox %s") : _("revoked %s in the sandbox %s"), *what,
            id);
        if (!allows && (**what == '/' || text_starts(*what, "--enable")))
            say("%s",
                _("a program that works in it, or has a file open, keeps that until it ends"));
        if (text_starts(*what, "--enable"))
            say("%s", _("the feature's variables, if it has any, change only with a new start"));
    }
    return 0;
}

int command_allow(const Invocation *invocation, Error *error)
{
    return allow_or_revoke(invocation, true, error);
}

int command_revoke(const Invocation *invocation, Error *error)
{
    return allow_or_revoke(invocation, false, error);
}

int command_request(const Invocation *invocation, Error *error)
{
    if (sandbox_enclosing() == NULL) {
        fail(error, "%s", _("this works only inside a sandbox"));
        return command_fail(error, "%s", _("From outside, use scopeshelf allow."));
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

int request_url(const char *url, Error *error)
{
    bool agreed = false;
    autofree char *reason = inside_call("request-url", url, &agreed);
    if (!agreed)
        fail(error, _("not opened: %s: %s"), url,
             reason && *reason ? reason : _("the question was not answered"));
    return !agreed;
}
