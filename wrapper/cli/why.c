#include "banner/banner.h"
#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/control/inside.h"
#include "wrapper/policy/explain_variable.h"
#include "wrapper/policy/start.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/serial.h"

static void add_row(Page *page, const char *label, const char *text)
{
    if (text == NULL)
        return;
    page_tab(page, MARGIN);
    page_words(page, TONE_CALM, MARGIN, label);
    page_line(page, TONE_PLAIN, BANNER_VALUE_COLUMN, text);
}

static void print_answer(const char *subject, const char *verdict, const char *leads_to,
                         const Explanation *answer)
{
    Page page = page_for(stdout);
    autofree char *headline = xasprintf("%s: %s", subject, verdict);
    page_line(&page, answer->reachable ? TONE_GOOD : TONE_BAD, 0, headline);
    add_row(&page, _("Leads to:"), leads_to);
    add_row(&page, _("Rule:"), answer->rule);
    add_row(&page, _("Note:"), answer->note);
    add_row(&page, _("To change:"), answer->hint);
    add_row(&page, _("To ask now:"), answer->request);
    page_print(&page, stdout);
}

static int why_path(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    autofree char *path = machine_absolute_path(invocation->machine, invocation->subject, error);
    if (path == NULL)
        return STATUS_FAILURE;
    AUTO(explanation_free)
    Explanation answer = explain_path(invocation->machine, scope, inside, path);
    const Name *zone = &zone_names[answer.verdict.zone];
    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "path", answer.path.given);
        json_add_string(json, "realPath", answer.path.real);
        json_add_string(json, "zone", zone->json);
        cJSON_AddBoolToObject(json, "reachable", answer.reachable);
        cJSON_AddBoolToObject(json, "writable", answer.writable);
        cJSON_AddItemToObject(json, "rule", rule_to_json(answer.verdict.rule));
        json_add_string(json, "change", answer.hint);
        report_json(json);
    } else {
        autofree char *given = path_abbreviate(answer.path.given, invocation->machine->home);
        autofree char *real = path_abbreviate(answer.path.real, scope->home);
        const bool copies = answer.writable && zone_is_readable(answer.verdict.zone) &&
                            !zone_is_writable(answer.verdict.zone);
        print_answer(given, copies ? _("copy-on-write") : translate(zone->text),
                     text_equal(given, real) ? NULL : real, &answer);
    }
    return !answer.reachable;
}

static int why_host(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    const char *host = invocation->subject;
    AUTO(explanation_free) Explanation answer = {0};
    if (!explain_host(invocation->machine, scope, inside, host, &answer)) {
        fail(error, _("\"%s\" is not a host"), host);
    } else if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "host", host);
        json_add_string(json, "mode", network_names[scope->network].json);
        cJSON_AddBoolToObject(json, "reachable", answer.reachable);
        cJSON_AddItemToObject(json, "rule",
                              answer.host_rule ? host_rule_to_json(answer.host_rule)
                                               : cJSON_CreateNull());
        json_add_string(json, "change", answer.hint);
        report_json(json);
    } else {
        print_answer(host,
                     answer.reachable ? _("this host is reachable") : _("this host is blocked"),
                     NULL, &answer);
    }
    return !answer.reachable;
}

static int why_variable(const Invocation *invocation, const Policy *policy, bool inside,
                        const char *name)
{
    AUTO(explanation_free)
    Explanation answer = explain_variable(invocation->machine, policy, inside, name);
    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "variable", name);
        cJSON_AddBoolToObject(json, "reachable", answer.reachable);
        json_add_string(json, "reason", answer.rule);
        json_add_string(json, "change", answer.hint);
        report_json(json);
    } else {
        autofree char *subject = xasprintf("$%s", name);
        print_answer(subject,
                     answer.reachable ? _("this variable is in the sandbox")
                                      : _("this variable is not passed into the sandbox"),
                     NULL, &answer);
    }
    return !answer.reachable;
}

int command_why(const Invocation *invocation, Error *error)
{
    if (invocation->subject == NULL)
        return why_latest(invocation);
    const bool inside = sandbox_enclosing() != NULL;
    if (inside && (invocation->layer.count > 0 || invocation->names.count > 0))
        return command_fail(error, "%s",
                            _("inside a sandbox, why explains that sandbox and takes no START"));
    autopolicy policy = {0};
    const PolicyInput input = invocation_input(invocation, POLICY_EXPLAIN);
    if (!(inside ? inside_read_scope(&policy.scope, error) : policy_load(&policy, &input, error)))
        return STATUS_FAILURE;

    const char *subject = invocation->subject;
    autofree char *variable = variable_named_by(subject);
    if (variable != NULL)
        return why_variable(invocation, &policy, inside, variable);
    const bool is_url = text_starts(subject, "http://") || text_starts(subject, "https://");
    return (!is_url && subject_is_path(subject) ? why_path : why_host)(invocation, &policy.scope,
                                                                       inside, error);
}
