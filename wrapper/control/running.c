#include "wrapper/control/running.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/ipc/control.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/scope/serial.h"
#include "wrapper/store/storage.h"
#include "wrapper/store/taint_log.h"

RunningList running_list(const Machine *machine)
{
    RunningList all = {0};
    autofree char *folder = storage_running_folder(machine);
    autolist ids = folder_list(folder, DT_SOCK);
    EACH(id, &ids) {
        autofree char *path = path_join(folder, *id);
        bool agreed = false;
        autofree char *text = control_call(path, "scope", "", &agreed);
        /* A supervisor that was killed has left its socket behind. */
        if (text == NULL && errno == ECONNREFUSED && kill((pid_t)strtol(*id, NULL, 10), 0) != 0)
            unlink(path);
        /* A stopped supervisor lets the call time out with EAGAIN, and is still listed. */
        if (text == NULL ? errno != EAGAIN : !agreed)
            continue;
        autojson *json = text ? cJSON_Parse(text) : NULL;
        Running running = {xstrdup(*id), .command = xstrdup(json_string(json, "command")),
                           .program = xstrdup(json_string(json, "running")),
                           .terminal = xstrdup(json_string(json, "terminal")),
                           .card = xstrdup(json_string(json, "card"))};
        running.answers = json != NULL && scope_from_json(json, &running.scope);
        running.scope.clipboard = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "clipboard"));
        running.scope.copying = cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(json, "copying"));
        if (running.answers)
            running.started =
                (time_t)cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(json, "started"));
        PUSH(&all, running);
    }
    return all;
}

void running_free(RunningList *all)
{
    EACH(running, all) {
        free(running->id);
        free(running->command);
        free(running->program);
        free(running->terminal);
        free(running->card);
        scope_free(&running->scope);
    }
    free(all->items);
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

const Running *running_pick(const RunningList *all, const char *wanted, Error *error)
{
    const Running *chosen = NULL;
    size_t matches = 0;
    EACH(running, all) {
        if (wanted == NULL || text_equal(wanted, running->id) ||
            text_equal(wanted, running->scope.name)) {
            chosen = running;
            matches++;
        }
    }
    if (matches == 1)
        return chosen;
    if (matches > 1)
        fail(error, "%s", _("several sandboxes are running; pick one with --id ID"));
    else if (wanted != NULL)
        fail(error, _("no sandbox %s is running"), wanted);
    else
        fail(error, "%s", _("no sandbox is running"));
    if (all->count > 0)
        advise(error, "%s", _("See scopeshelf ps"));
    return NULL;
}

char *running_choose(const Machine *machine, const char *wanted, Error *error)
{
    AUTO(running_free) RunningList all = running_list(machine);
    const Running *chosen = running_pick(&all, wanted, error);
    return chosen ? xstrdup(chosen->id) : NULL;
}

int running_join(const Machine *machine, const char *id)
{
    autofree char *folder = storage_running_folder(machine);
    autofree char *path = path_join(folder, id);
    return control_send(path, "join", "");
}

char *running_resolve_path(const Machine *machine, const char *path, Error *error)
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
