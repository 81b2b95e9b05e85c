#include "wrapper/cli/starter.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "integrations/starter.h"
#include "wrapper/config/launcher.h"
#include "wrapper/desktop/self.h"

typedef struct {
    size_t flag;        /* its offset in Invocation */
    const char *place;  /* the variable that names the folder which the path starts in */
    const char *before; /* the path, around the launcher's short name */
    const char *after;
    bool (*save)(const char *path, const Starter *starter);
    const char *options[3]; /* for `open` */
    const char *next_step;
} StarterKind;

static bool save_bundle(const char *path, const Starter *starter)
{
    autofree char *list_path = path_join(path, "Contents/Info.plist");
    autofree char *program_path = path_join(path, "Contents/MacOS/" BUNDLE_PROGRAM);
    autofree char *list = bundle_property_list(starter);
    autofree char *program = bundle_program(starter);
    return file_save_program(program_path, program) && file_save(list_path, list, true);
}

static bool save_profile(const char *path, const Starter *starter)
{
    autofree char *text = iterm_profile(starter);
    return file_save(path, text, true);
}

static bool save_entry(const char *path, const Starter *starter)
{
    autofree char *text = desktop_entry(starter);
    return file_save(path, text, true);
}

static const StarterKind kinds[] = {
    {offsetof(Invocation, dock), "HOME", "Applications/", " (scopeshelf).app", save_bundle,
     .next_step = N_("On a Mac, drag it from the Finder to the Dock.")},
    {offsetof(Invocation, iterm),
     "HOME",
     "Library/Application Support/iTerm2/DynamicProfiles/scopeshelf-",
     ".json",
     save_profile,
     {"--here", "--hold"},
     N_("iTerm2 lists it under Profiles.")},
    {offsetof(Invocation, desktop), "XDG_DATA_HOME", "applications/scopeshelf-", ".desktop",
     save_entry, .next_step = N_("A Linux desktop lists it among your applications.")},
};

static bool is_chosen(const Invocation *invocation, const StarterKind *kind)
{
    const char *value;
    memcpy(&value, (const char *)invocation + kind->flag, sizeof value);
    return value != NULL;
}

static char *path_of(const Machine *machine, const StarterKind *kind, const char *launcher)
{
    return xasprintf("%s/%s%s%s", list_value(&machine->path_variables, kind->place), kind->before,
                     launcher, kind->after);
}

static bool write_starter(const Machine *machine, const StarterKind *kind, const char *launcher,
                          Error *error)
{
    autoconfig layer = {0};
    autolist command = {0};
    if (!launcher_read(machine->config_folder, launcher, &layer, error) ||
        !self_open_command(machine, launcher, &command, error))
        return false;
    list_add_all(&command, kind->options);
    const char *label = config_value(&layer, KEY_NAME);
    const Starter starter = {launcher, label ? label : launcher,
                             _("Opens a terminal window with a sandboxed shell in it."), &command};

    autofree char *path = path_of(machine, kind, launcher);
    /* Whatever stands there may have links in it, which saving would follow. */
    if (!file_remove_tree(path) || !kind->save(path, &starter))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    autofree char *shown = path_abbreviate(path, machine->home);
    say(_("saved %s. %s"), shown, translate(kind->next_step));
    return true;
}

static bool remove_starter(const Machine *machine, const StarterKind *kind, const char *launcher,
                           bool expected, Error *error)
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

bool starters_remove(const Machine *machine, const char *launcher, Error *error)
{
    for (size_t i = 0; i < COUNT(kinds); i++)
        if (!remove_starter(machine, &kinds[i], launcher, false, error))
            return false;
    return true;
}

int command_starter(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    const char *name = invocation->names.items[0];
    if (!invocation->dock && !invocation->iterm && !invocation->desktop) {
        fail(error, "%s", _("say which starter: --dock, --iterm or --desktop"));
        return STATUS_FAILURE;
    }
    autofree char *launcher = launcher_find(machine->config_folder, name, error);
    /* A starter may have outlived its launcher. */
    if (launcher == NULL && invocation->remove != NULL) {
        error_free(error);
        launcher = launcher_short_name(name);
    }
    for (const StarterKind *kind = kinds; launcher != NULL && kind < kinds + COUNT(kinds); kind++)
        if (is_chosen(invocation, kind) &&
            !(invocation->remove ? remove_starter(machine, kind, launcher, true, error)
                                 : write_starter(machine, kind, launcher, error)))
            return STATUS_FAILURE;
    return launcher ? 0 : STATUS_FAILURE;
}
