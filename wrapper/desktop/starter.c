#include "wrapper/desktop/starter.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "integrations/starter.h"
#include "wrapper/config/launcher.h"
#include "wrapper/desktop/application.h"
#include "wrapper/desktop/self.h"

/* A starter's path is $variable/, `before`, the launcher's short name and `after`. */
static const struct {
    const char *variable;
    const char *before;
    const char *after;
    const char *next_step;
    char *(*format)(const Starter *starter); /* NULL for a bundle, which has several files */
    const char *options[3];                  /* for `open` */
} kinds[STARTER_COUNT] = {
    [STARTER_DOCK] = {"HOME", "Applications/", " (scopeshelf).app",
                      .next_step = N_("On a Mac, drag it from the Finder to the Dock.")},
    [STARTER_ITERM] = {"HOME", "Library/Application Support/iTerm2/DynamicProfiles/scopeshelf-",
                       ".json", N_("iTerm2 lists it under Profiles."), iterm_profile,
                       .options = {"--here", "--hold"}},
    [STARTER_DESKTOP] = {"XDG_DATA_HOME", "applications/scopeshelf-", ".desktop",
                         N_("A Linux desktop lists it among your applications."),
                         .format = desktop_entry},
};

static char *path_of(const Machine *machine, StarterKind kind, const char *launcher)
{
    return xasprintf("%s/%s%s%s", list_value(&machine->path_variables, kinds[kind].variable),
                     kinds[kind].before, launcher, kinds[kind].after);
}

bool starter_write(const Machine *machine, StarterKind kind, const char *launcher, Error *error)
{
    autoconfig layer = {0};
    autolist command = {0};
    if (!launcher_read(machine->config_folder, launcher, &layer, error) ||
        !self_open_command(machine, launcher, &command, error))
        return false;
    list_add_all(&command, kinds[kind].options);
    const char *label = config_value(&layer, KEY_NAME);
    const Starter starter = {launcher, label ? label : launcher,
                             _("Opens a terminal window with a sandboxed shell in it."), &command};

    autofree char *path = path_of(machine, kind, launcher);
    autofree char *text = kinds[kind].format ? kinds[kind].format(&starter) : NULL;
    /* The old starter is removed first, because saving would follow any link in it. */
    if (!file_remove_tree(path) ||
        !(text ? file_save(path, text, true) : application_save(machine, path, &starter)))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    autofree char *shown = path_abbreviate(path, machine->home);
    say(_("saved %s. %s"), shown, translate(kinds[kind].next_step));
    return true;
}

bool starter_remove(const Machine *machine, StarterKind kind, const char *launcher, bool expected,
                    Error *error)
{
    autofree char *path = path_of(machine, kind, launcher);
    autofree char *shown = path_abbreviate(path, machine->home);
    const bool exists = access(path, F_OK) == 0;
    if (exists && !file_remove_tree(path))
        return fail(error, _("cannot remove %s: %s"), path, translate_errno(errno));
    if (exists)
        say(_("removed %s"), shown);
    else if (expected)
        say(_("there is no %s to remove"), shown);
    return true;
}
