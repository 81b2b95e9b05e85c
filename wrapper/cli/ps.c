#include <time.h>

#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/running.h"
#include "wrapper/scope/names.h"

/* Where the ID, the name, the time, the network and the folder begin. */
static const size_t columns[] = {0, 9, 28, 41, 51};

static void add_row(Page *page, Tone tone, const char *const cells[5])
{
    for (size_t i = 0; i < COUNT(columns) && cells[i] != NULL; i++) {
        page_tab(page, columns[i]);
        page_words(page, tone, columns[i], cells[i]);
    }
    page_end_line(page);
}

static void add_running(Page *page, const Running *running)
{
    const Scope *scope = &running->scope;
    if (!running->answers) {
        add_row(page, TONE_PLAIN, (const char *[5]){running->id, _("(stopped)")});
        return;
    }
    char since[32];
    struct tm parts;
    strftime(since, sizeof since, "%m-%d %H:%M", localtime_r(&running->started, &parts));
    autofree char *folder = path_abbreviate(scope->folder, scope->home);
    add_row(page, TONE_PLAIN,
            (const char *[5]){running->id, scope->name, since, network_names[scope->network].json,
                              folder});
    const char *program = running->program ? running->program : running->command;
    autofree char *activity =
        running->terminal
            ? xasprintf(_("runs %s on %s"), program ? program : "?", running->terminal)
            : xasprintf(_("runs %s"), program ? program : "?");
    page_line(page, TONE_PLAIN, columns[1], activity);
    autofree char *card = running->card ? xasprintf(_("a card waits: %s"), running->card) : NULL;
    if (card != NULL)
        page_line(page, TONE_WARNING, columns[1], card);
    autolist grants = running_live_grants(running);
    EACH(grant, &grants) {
        autofree char *shown = path_abbreviate(*grant, scope->home);
        autofree char *line = xasprintf("+ %s", shown);
        page_line(page, TONE_WARNING, columns[1], line);
    }
}

static cJSON *to_json(const Running *running)
{
    cJSON *item = cJSON_CreateObject();
    autolist grants = running_live_grants(running);
    json_add_string(item, "id", running->id);
    cJSON_AddBoolToObject(item, "stopped", !running->answers);
    json_add_string(item, "name", running->scope.name);
    json_add_string(item, "launcher", running->scope.launcher);
    json_add_string(item, "folder", running->scope.folder);
    json_add_string(item, "network",
                    running->answers ? network_names[running->scope.network].json : NULL);
    cJSON_AddNumberToObject(item, "started", (double)running->started);
    json_add_list(item, "allowed", &grants);
    json_add_string(item, "command", running->command);
    json_add_string(item, "running", running->program);
    json_add_string(item, "terminal", running->terminal);
    json_add_string(item, "card", running->card);
    return item;
}

int command_ps(const Invocation *invocation, Error *error)
{
    (void)error;
    AUTO(running_free) RunningList all = running_list(invocation->machine);
    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        cJSON *items = cJSON_AddArrayToObject(json, "shells");
        EACH(running, &all)
            cJSON_AddItemToArray(items, to_json(running));
        report_json(json);
    } else if (all.count == 0) {
        say("%s", _("no sandbox is running"));
    } else {
        Page page = page_for(stdout);
        page.width = 0;
        add_row(&page, TONE_STRONG,
                (const char *[5]){"ID", _("NAME"), _("SINCE"), _("NETWORK"), _("FOLDER")});
        EACH(running, &all)
            add_running(&page, running);
        page_print(&page, stdout);
    }
    return 0;
}
