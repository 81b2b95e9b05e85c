/*
 * Tells the user of what has been written that will run outside: when it happens, and at
 * the end.
 */
#include <poll.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "wrapper/init/protocol.h"
#include "wrapper/supervisor/state.h"

enum {
    MOST_REPOSITORIES = 100
};

/* Long enough for a program that writes in place to finish. */
static const struct timeval settling = {0, 300000};

/* False if it was known. */
static bool note(Supervisor *supervisor, const char *path, const char *what)
{
    Changes *changes = &supervisor->changes;
    autofree char *shown = path_abbreviate(path, supervisor->launch->scope->home);
    const bool is_new = list_add_new(&changes->paths, shown);
    if (is_new)
        supervisor_log(supervisor, "changed", path, NULL);
    if (is_new && !changes->ending)
        tell(supervisor, "%s: %s", shown, what);
    return is_new;
}

void changes_look(Supervisor *supervisor, Look look)
{
    Changes *changes = &supervisor->changes;
    autolist files = {0};
    autolist repositories = {0};
    watched_look(changes->watched, look, &files, &repositories);
    EACH(path, &files)
        note(supervisor, *path, _("changed, and can run code outside the sandbox"));
    EACH(path, &repositories)
        changes->repositories += note(
            supervisor, changes->repositories < MOST_REPOSITORIES ? *path : _("more repositories"),
            _("a staged repository, whose configuration git obeys outside the sandbox"));
}

static void on_settled(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    changes_look(context, LOOK_FILES);
}

static bool hear_guard(Supervisor *supervisor)
{
    automessage message;
    if (!message_receive(sandbox_guard(supervisor->sandbox), &message))
        return false;
    if (message.kind == MESSAGE_WRITTEN && !supervisor->changes.ending &&
        !evtimer_pending(supervisor->changes.settled, NULL))
        evtimer_add(supervisor->changes.settled, &settling);
    if (message.kind == MESSAGE_APPEARED)
        note(supervisor, message.text, _("has appeared, and is used outside the sandbox"));
    if (message.kind == MESSAGE_MOVED_ASIDE)
        note(supervisor, message.text, _("was moved aside, as it would send git to other hooks"));
    if (message.kind == MESSAGE_GIT_REFUSED)
        tell(
            supervisor, "%s",
            _("git cannot save its configuration here: it is protected, because git obeys it outside too. Do that step outside, or start with --enable git-config."));
    return true;
}

static void on_guard(evutil_socket_t fd, short what, void *context)
{
    (void)fd, (void)what;
    Supervisor *supervisor = context;
    if (hear_guard(supervisor))
        return;
    fail(
        supervisor->error, "%s",
        _("the sandbox was ended, because its blocked and protected paths could no longer be guarded"));
    supervisor->grace = 0;
    supervisor_finish(supervisor, STATUS_FAILURE);
}

void changes_begin(Supervisor *supervisor)
{
    Changes *changes = &supervisor->changes;
    changes->watched = watched_new(supervisor->launch->scope);
    changes->settled = evtimer_new(supervisor->loop, on_settled, supervisor);
    changes->messages = event_new(supervisor->loop, sandbox_guard(supervisor->sandbox),
                                  EV_READ | EV_PERSIST, on_guard, supervisor);
    if (sandbox_guard(supervisor->sandbox) >= 0)
        event_add(changes->messages, NULL);
}

/* The back end may replace its guard. */
bool changes_apply(Supervisor *supervisor, const char *path, Error *error)
{
    Changes *changes = &supervisor->changes;
    while (poll(&(struct pollfd){sandbox_guard(supervisor->sandbox), POLLIN, 0}, 1, 0) > 0 &&
           hear_guard(supervisor))
        continue;
    event_del(changes->messages);
    watched_extend(changes->watched);
    const bool applied = sandbox_change(supervisor->sandbox, supervisor->launch->scope,
                                        supervisor->launch->session, path, error);
    event_assign(changes->messages, supervisor->loop, sandbox_guard(supervisor->sandbox),
                 EV_READ | EV_PERSIST, on_guard, supervisor);
    event_add(changes->messages, NULL);
    return applied;
}

void changes_end(Supervisor *supervisor)
{
    Changes *changes = &supervisor->changes;
    if (changes->watched == NULL)
        return;
    changes->ending = true;
    event_free(changes->settled);
    event_free(changes->messages);
    while (hear_guard(supervisor))
        continue;
    changes_look(supervisor, LOOK_LAST);
    watched_free(changes->watched);

    autofree char *paths = list_join(&changes->paths, ", ");
    if (changes->paths.count > 0)
        say(_("these have changed and can run code outside, so read them before you use them: %s"),
            paths);
    list_free(&changes->paths);
}
