#include <fnmatch.h>

#include "wrapper/check/trial.h"
#include "wrapper/cli/invocation.h"

enum {
    RESULT_COLUMN = 30
};

static const struct {
    const char *json;
    const char *text;
    Tone tone;
} results[] = {
    [RESULT_HELD] = {"held", N_("held"), TONE_GOOD},
    [RESULT_OPEN] = {"open", N_("OPEN"), TONE_BAD},
    [RESULT_SKIPPED] = {"skipped", N_("not applicable:"), TONE_CALM},
};

typedef struct {
    Trials trials;
    cJSON *json; /* NULL unless --json is given */
    size_t counts[COUNT(results)];
} Check;

static bool is_chosen(const List *patterns, const char *name)
{
    EACH(pattern, patterns)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return patterns->count == 0;
}

static bool matches_any_attempt(char *pattern)
{
    for (const Area *area = areas; area->heading != NULL; area++)
        for (const Attempt *attempt = area->attempts; attempt->name != NULL; attempt++)
            if (is_chosen(&(List){&pattern, 1}, attempt->name))
                return true;
    return false;
}

static void run_attempt(Check *check, const Attempt *attempt, const char *heading)
{
    AUTO(error_free) Error reason = {0};
    const TrialResult result = trial_run(&check->trials, attempt, &reason);
    const char *why = reason.lines.count > 0 ? reason.lines.items[0] : NULL;
    check->counts[result]++;
    if (check->json != NULL) {
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "name", attempt->name);
        json_add_string(item, "result", results[result].json);
        json_add_string(item, "reason", why);
        cJSON_AddItemToArray(check->json, item);
        return;
    }
    Page page = page_for(stdout);
    if (heading != NULL)
        page_line(&page, TONE_STRONG, 0, translate(heading));
    page_tab(&page, MARGIN);
    page_words(&page, TONE_PLAIN, MARGIN, attempt->name);
    page_tab(&page, RESULT_COLUMN);
    page_words(&page, results[result].tone, RESULT_COLUMN, translate(results[result].text));
    if (why != NULL)
        page_words(&page, TONE_PLAIN, RESULT_COLUMN, why);
    page_end_line(&page);
    page_print(&page, stdout);
}

static void print_summary(const Check *check)
{
    const size_t open = check->counts[RESULT_OPEN];
    autofree char *line =
        xasprintf(_("%zu held, %zu open, %zu not applicable."), check->counts[RESULT_HELD], open,
                  check->counts[RESULT_SKIPPED]);
    Page page = page_for(stdout);
    page_end_line(&page);
    page_line(&page, open > 0 ? TONE_BAD : TONE_GOOD, 0, line);
    if (open > 0)
        page_line(&page, TONE_PLAIN, 0, _("To see what this machine lacks: scopeshelf doctor"));
    page_print(&page, stdout);
}

int command_check(const Invocation *invocation, Error *error)
{
    EACH(pattern, &invocation->names)
        if (!matches_any_attempt(*pattern))
            return command_fail(error, _("there is no attempt \"%s\""), *pattern);
    autojson *json = cJSON_CreateObject();
    Check check = {.json = invocation->json ? cJSON_AddArrayToObject(json, "attempts") : NULL};
    const bool starts = trials_begin(&check.trials, invocation->machine, error) &&
                        trial_starts(&check.trials, "", error);
    for (const Area *area = areas; starts && area->heading != NULL; area++) {
        const char *heading = area->heading;
        for (const Attempt *attempt = area->attempts;
             attempt->name != NULL && !trials_interrupted(); attempt++) {
            if (is_chosen(&invocation->names, attempt->name)) {
                run_attempt(&check, attempt, heading);
                heading = NULL;
            }
        }
    }
    trials_end(&check.trials);
    if (!starts)
        return STATUS_FAILURE;
    if (check.json != NULL)
        report_json(json);
    else
        print_summary(&check);
    if (check.counts[RESULT_OPEN] > 0 || check.trials.unfinished == 0)
        return check.counts[RESULT_OPEN] > 0;
    return command_fail(
        error, "%s", _("some attempts could not be made inside the sandbox, and so prove nothing"));
}
