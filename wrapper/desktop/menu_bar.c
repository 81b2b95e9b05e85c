#include "wrapper/desktop/menu_bar.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "integrations/applescript.h"
#include "integrations/plist.h"
#include "wrapper/config/json.h"
#include "wrapper/config/system.h"
#include "wrapper/desktop/apple_tool.h"
#include "wrapper/desktop/self.h"

#define JOB "local.scopeshelf.menu-bar"
#define JOB_FILE "Library/LaunchAgents/" JOB ".plist"

static const char *const texts[][2] = {
    {"none", N_("No launchers yet")},
    {"failed", N_("scopeshelf does not answer")},
    {"running", N_("Running")},
    {"card", N_("A card waits:")},
    {"quit", N_("Quit")},
};

static char *describe_setup(const List *scopeshelf)
{
    autofree char *script = applescript_alert_on_failure("\"$@\"");
    autolist open = {0};
    LIST_ADD(&open, "/bin/sh", "-c", script, "sh");
    list_extend(&open, scopeshelf);
    list_add(&open, "open");
    autojson *setup = cJSON_CreateObject();
    json_add_list(setup, "scopeshelf", scopeshelf);
    json_add_list(setup, "open", &open);
    cJSON *translated = cJSON_AddObjectToObject(setup, "texts");
    for (size_t i = 0; i < COUNT(texts); i++)
        json_add_string(translated, texts[i][0], translate(texts[i][1]));
    return cJSON_PrintUnformatted(setup);
}

static char *describe_job(const List *scopeshelf)
{
    autofree char *setup = describe_setup(scopeshelf);
    autolist command = applescript_menu_command(setup);
    Buffer plist = plist_begin();
    plist_add_string(&plist, "Label", JOB);
    plist_add_strings(&plist, "ProgramArguments", &command);
    plist_add_string(&plist, "LimitLoadToSessionType", "Aqua");
    plist_add_string(&plist, "ProcessType", "Interactive");
    plist_add_true(&plist, "RunAtLoad");
    plist_add_true(&plist, "AbandonProcessGroup");
    return plist_finish(&plist);
}

static bool launchctl(const Machine *machine, const char *verb, const char *path, Error *error)
{
    autofree char *desktop = xasprintf("gui/%u", geteuid());
    autolist command = {0};
    LIST_ADD(&command, "/bin/launchctl", verb, desktop, path);
    return system_selected() != SYSTEM_MACOS || apple_tool_call(machine, &command, error);
}

/* That fails if it does not run. */
static void stop(const Machine *machine, const char *path)
{
    AUTO(error_free) Error ignored = {0};
    launchctl(machine, "bootout", path, &ignored);
}

bool menu_bar_install(const Machine *machine, Error *error)
{
    autolist scopeshelf = {0};
    if (!self_command(machine, &scopeshelf, error))
        return false;
    autofree char *path = path_join(machine->home, JOB_FILE);
    autofree char *job = describe_job(&scopeshelf);
    stop(machine, path);
    /* Saving would follow a link. */
    if (!file_remove_tree(path) || !file_save(path, job, true))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    say(_("saved %s. %s"), "~/" JOB_FILE, _("On a Mac, the menu now starts at every login."));
    return launchctl(machine, "bootstrap", path, error);
}

bool menu_bar_remove(const Machine *machine, Error *error)
{
    autofree char *path = path_join(machine->home, JOB_FILE);
    const bool exists = access(path, F_OK) == 0;
    stop(machine, path);
    if (!file_remove_tree(path))
        return fail(error, _("cannot remove %s: %s"), path, translate_errno(errno));
    say(exists ? _("removed %s") : _("there is no %s to remove"), "~/" JOB_FILE);
    return true;
}
