#include "wrapper/control/running.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/ipc/control.h"
#include "wrapper/scope/serial.h"
#include "wrapper/store/storage.h"

Runnings running_list(const Machine *machine)
{
    Runnings all = {0};
    autofree char *folder = storage_running_folder(machine);
    autolist ids = folder_list(folder, DT_SOCK);
    EACH(id, &ids) {
        autofree char *path = path_join(folder, *id);
        bool agreed = false;
        autofree char *text = control_call(path, "scope", "", &agreed);
        /* Left by one that was killed. */
        if (text == NULL && errno == ECONNREFUSED && kill((pid_t)strtol(*id, NULL, 10), 0) != 0)
            unlink(path);
        if (text == NULL ? errno != EAGAIN : !agreed)
            continue;
        autojson *json = text ? cJSON_Parse(text) : NULL;
        Running running = {xstrdup(*id), .answers = false};
        running.answers = json != NULL && scope_from_json(json, &running.scope);
        running.started =
            running.answers
                ? (time_t)cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "started"))
                : 0;
        PUSH(&all, running);
    }
    return all;
}

void running_free(Runnings *all)
{
    EACH(running, all) {
        free(running->id);
        scope_free(&running->scope);
    }
    free(all->items);
    *all = (Runnings){0};
}

List running_live_grants(const Running *running)
{
    List grants = {0};
    EACH(rule, &running->scope.filter.allow)
        if (rule->origin.layer == LAYER_LIVE)
            list_take(&grants, target_format(&rule->target));
    EACH(rule, &running->scope.rules)
        if (rule_is_live_grant(rule))
            list_take(&grants,
                      xasprintf("%s%s", rule->path, rule->zone == ZONE_WRITABLE ? "" : ":ro"));
    return grants;
}

bool running_change(const Machine *machine, const char *id, const char *verb, const char *what,
                    Error *error)
{
    autofree char *folder = storage_running_folder(machine);
    autofree char *path = path_join(folder, id);
    bool agreed = false;
    autofree char *text = control_call(path, verb, what, &agreed);
    if (text == NULL || (!agreed && *text == '\0'))
        return fail(error, _("the sandbox %s does not answer"), id);
    return agreed || advise_lines(error, text);
}
