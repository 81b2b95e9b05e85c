/* `why` without an argument explains the latest refusals. */
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/inside.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/store/log.h"

static bool is_refusal(const cJSON *entry)
{
    const char *event = json_string(entry, "event");
    return event != NULL && text_starts(event, "refused-") && json_string(entry, "subject") != NULL;
}

static List read_lines(const Invocation *invocation)
{
    if (sandbox_enclosing() == NULL) {
        LogMarks marks = {0};
        const List lines = log_read(invocation->machine, NULL, &marks);
        free(marks.items);
        return lines;
    }
    bool agreed = false;
    autofree char *text = inside_call("refusals", "", &agreed);
    return list_split(text ? text : "", "\n");
}

/* The latest first. Outside, they are those of the sandbox that was last refused anything. */
static cJSON *find_latest(const Invocation *invocation)
{
    autolist lines = read_lines(invocation);
    autolist subjects = {0};
    cJSON *latest = cJSON_CreateArray();
    for (size_t i = lines.count; i > 0 && subjects.count < LOG_LATEST_REFUSALS; i--) {
        autojson *entry = cJSON_Parse(lines.items[i - 1]);
        if (is_refusal(entry) &&
            (latest->child == NULL ||
             text_equal(json_string(entry, "id"), json_string(latest->child, "id"))) &&
            list_add_new(&subjects, json_string(entry, "subject")))
            cJSON_AddItemToArray(latest, cJSON_Duplicate(entry, true));
    }
    return latest;
}

static char *cure_for(const cJSON *entry, const char *shown)
{
    const char *hint = json_string(entry, "hint");
    autofree char *word = text_shell_word(shown);
    const bool is_host = text_equal(json_string(entry, "event"), "refused-host");
    if (hint == NULL && text_equal(json_string(entry, "event"), "refused-write") &&
        text_starts(shown, "~/."))
        return xstrdup(
            _("If it is a tool's own folder, add it to grants.privateData in your settings."));
    if (hint == NULL)
        return xasprintf(_("For the rule: scopeshelf why %s"), word);
    if (sandbox_enclosing() != NULL && (is_host || *hint != '-'))
        return xasprintf(_("To ask for it: scopeshelf request %s"), is_host ? word : hint);
    return xasprintf(_("Start with %s"), hint);
}

static void explain(const Machine *machine, const cJSON *entry, Page *page)
{
    const char *event = json_string(entry, "event");
    const char *program = json_string(entry, "detail");
    autofree char *shown = path_abbreviate(json_string(entry, "subject"), machine->real_home);
    autofree char *sentence =
        text_equal(event, "refused-host") ? xasprintf(_("network blocked: %s"), shown)
        : text_equal(event, "refused-write")
            ? xasprintf(_("%s may not write %s"), program ? program : "?", shown)
            : xasprintf(_("%s may not read %s"), program ? program : "?", shown);
    autofree char *cure = cure_for(entry, shown);
    page_line(page, TONE_STRONG, 0, sentence);
    page_line(page, TONE_PLAIN, 2, cure);
}

int why_latest(const Invocation *invocation)
{
    autojson *json = cJSON_CreateObject();
    cJSON *latest = find_latest(invocation);
    cJSON_AddItemToObject(json, "refusals", latest);
    if (invocation->json != NULL) {
        report_json(json);
        return 0;
    }
    Page page = page_for(stdout);
    page.width = 0;
    for (const cJSON *entry = latest->child; entry != NULL; entry = entry->next)
        explain(invocation->machine, entry, &page);
    if (latest->child == NULL)
        page_line(&page, TONE_PLAIN, 0,
                  _("No refusal has been noticed. To ask about one path or host, name it."));
    page_print(&page, stdout);
    return 0;
}
