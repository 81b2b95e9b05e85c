#include "wrapper/sandbox/linux_warnings.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "wrapper/sandbox/linux_userns.h"

/* Root keeps no capability inside, so only the mode counts. */
static bool is_closed_to_root(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_uid != 0 &&
           !(status.st_mode & (status.st_gid == getegid() ? S_IWGRP : S_IWOTH));
}

static void warn_root(const Rule *rule)
{
    if (rule->zone != ZONE_WRITABLE ||
        (rule->purpose != PURPOSE_WORKSPACE && rule->purpose != PURPOSE_GRANT) ||
        !is_closed_to_root(rule->path))
        return;
    AUTO(error_free) Error warning = {0};
    fail(&warning, _("root has no privileges inside, and cannot write %s, which is another user's"),
         rule->path);
    advise(&warning, "%s", _("Start scopeshelf as that user, or change the owner with chown -R."));
    say_error(&warning);
}

void warnings_say(const Scope *scope)
{
    if (geteuid() == 0)
        EACH(rule, &scope->rules)
            warn_root(rule);
    AUTO(error_free) Error warning = {0};
    if (scope->nesting && !userns_can_nest(&warning))
        say_error(&warning);
}

void warnings_explain_listener(Error *error)
{
    fail(error, "%s",
         _("another program holds seccomp's one listener, so --watch sees no calls, and git cannot "
           "move or delete a submodule"));
    advise(error, "%s",
           _("Under WSL, take networkingMode=mirrored out of .wslconfig. Elsewhere, start outside "
             "that program."));
}
