#include "wrapper/cli/folder.h"

#include "banner/catalogue.h"
#include "banner/question.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/place.h"
#include "wrapper/host/survey.h"

void folder_offer_current(const Host *host, Config *config)
{
    if (host->current_folder == NULL)
        return;
    autoplace here = place_locate(host->current_folder);
    if (path_within(host->real_home, here.real))
        return;
    autofree char *shown = path_abbreviate(here.real, host->real_home);
    autofree char *question = xasprintf(_("Work in %s, and make it writable?"), shown);
    if (question_confirm(question))
        config_add(config, KEY_WORKING_DIRECTORY, here.real, (Origin){LAYER_COMMAND_LINE, NULL});
}

bool folder_choose_workspace(const Host *host, const Config *config, char **workspace, Error *error)
{
    const Entry *working = config_last(config, KEY_WORKING_DIRECTORY);
    if (working != NULL)
        return (*workspace = survey_path(host, working, NULL, error)) != NULL;
    EACH(entry, config) {
        if (entry->key != KEY_WRITABLE || entry->origin.layer != LAYER_COMMAND_LINE)
            continue;
        autoplace place = place_locate(entry->value);
        if (place.identity.kind == KIND_FOLDER) {
            *workspace = xstrdup(entry->value);
            break;
        }
    }
    return true;
}

bool folder_check_shown(const Scope *scope, Error *error)
{
    if (zone_is_readable(scope_decide(scope, scope->folder).zone))
        return true;
    autofree char *folder = path_abbreviate(scope->folder, scope->home);
    fail(error, _("the current folder, %s, is not granted"), folder);

    autolist granted = {0};
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_GRANT && !layer_is_preset(rule->origin.layer))
            list_take(&granted, path_abbreviate(rule->path, scope->home));
    autofree char *list = list_join(&granted, ", ");
    if (granted.count > 0)
        advise(error, _("Granted: %s"), list);
    else
        advise(error, "%s", _("Nothing is granted."));
    return advise(error, "%s",
                  path_within(scope->home, scope->folder)
                      ? _("Home cannot be a workspace. Go to a project and add --cd .")
                      : _("To work here, add --cd ."));
}
