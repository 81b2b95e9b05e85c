#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/cli/report.h"
#include "wrapper/cli/why_host.h"
#include "wrapper/control/inside.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/hint.h"
#include "wrapper/policy/start.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/serial.h"

/* In a private folder, what the machine has is not there; anything else can be made. */
static bool is_reachable(Verdict verdict, const ResolvedPath *resolved, bool inside)
{
    if (verdict.zone != ZONE_PRIVATE)
        return zone_is_readable(verdict.zone);
    return inside || verdict.rule->purpose == PURPOSE_KERNEL ||
           resolved->file_id.kind == KIND_MISSING || text_equal(resolved->real, verdict.rule->path);
}

/* A block or protection that was missing at the start holds since the guard has seen it appear. */
static Verdict decide_now(const Scope *scope, const char *path)
{
    const Verdict verdict = scope_decide(scope, path);
    const Rule *pending = verdict.pending;
    return pending != NULL && access(pending->path, F_OK) == 0
               ? (Verdict){pending->zone, pending, NULL}
               : verdict;
}

static char *note_on(const Scope *scope, const char *path, Verdict verdict, bool reachable)
{
    if (verdict.zone == ZONE_PRIVATE && !reachable)
        return xstrdup(_("The sandbox has its own folder here, without the machine's files."));
    EACH(watch, &scope->watches)
        if (watch->kind != WATCH_REPOSITORY && path_within(path, watch->path))
            return xstrdup(
                _("It is watched: it can run code outside, so you are told when it changes."));
    if (verdict.pending == NULL)
        return NULL;
    autofree char *rule = rule_describe(verdict.pending, scope->home);
    return xasprintf(_("Once it exists, it is %s: %s"),
                     translate(zone_names[verdict.pending->zone].text), rule);
}

static int explain_path(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    autofree char *path = machine_absolute_path(invocation->machine, invocation->subject, error);
    if (path == NULL)
        return STATUS_FAILURE;
    autoresolved resolved = resolve_path(path);
    const Link *hidden = inside ? NULL : scope_hidden_link(scope, &resolved.links);
    const Verdict at_end = decide_now(scope, resolved.real);
    const bool link_decides = hidden != NULL && is_reachable(at_end, &resolved, inside);
    const Verdict verdict = link_decides ? scope_decide(scope, hidden->path) : at_end;
    const bool reachable = !link_decides && is_reachable(verdict, &resolved, inside);
    const bool writable =
        reachable && (zone_is_writable(verdict.zone) || verdict.zone == ZONE_PRIVATE);
    autofree char *hint = writable ? NULL
                                   : hint_for(invocation->machine, scope, verdict,
                                              link_decides ? path : resolved.real);

    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "path", resolved.given);
        json_add_string(json, "realPath", resolved.real);
        json_add_string(json, "zone", zone_names[verdict.zone].json);
        cJSON_AddBoolToObject(json, "reachable", reachable);
        cJSON_AddBoolToObject(json, "writable", writable);
        cJSON_AddItemToObject(json, "rule", rule_to_json(verdict.rule));
        json_add_string(json, "change", hint);
        report_json(json);
        return !reachable;
    }
    autofree char *shown = path_abbreviate(resolved.given, invocation->machine->home);
    autofree char *real = path_abbreviate(resolved.real, scope->home);
    autofree char *rule = rule_describe(verdict.rule, scope->home);
    autofree char *note = note_on(scope, resolved.real, verdict, reachable);
    Page page = page_for(stdout);
    report_add_verdict(&page, shown, reachable, translate(zone_names[verdict.zone].text));
    report_add_row(&page, _("Leads to:"), text_equal(shown, real) ? NULL : real);
    report_add_row(&page, _("Rule:"), rule);
    report_add_row(&page, _("Note:"), note);
    report_add_row(&page, _("To change:"), hint);
    autofree char *word = text_shell_word(real);
    autofree char *request = xasprintf("scopeshelf request %s%s", word, reachable ? "" : ":ro");
    const Purpose purpose = verdict.rule->purpose;
    const bool grantable = verdict.zone == ZONE_INVISIBLE ||
                           (verdict.zone == ZONE_READ_ONLY && !scope->read_only_mode &&
                            (purpose == PURPOSE_GRANT || purpose == PURPOSE_SYSTEM));
    report_add_row(&page, _("To ask now:"),
                   inside && grantable && !path_within(scope->home, resolved.real) ? request
                                                                                   : NULL);
    page_print(&page, stdout);
    return !reachable;
}

static int explain(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    /* No host's name starts with a dot. */
    const char *subject = invocation->subject;
    const bool is_address = text_starts(subject, "http://") || text_starts(subject, "https://");
    if (!is_address && (argument_is_path(subject) || *subject == '.'))
        return explain_path(invocation, scope, inside, error);
    return why_host(invocation, scope, inside, error);
}

int command_why(const Invocation *invocation, Error *error)
{
    if (sandbox_enclosing() == NULL) {
        autopolicy policy = {0};
        const PolicyInput input = invocation_input(invocation, POLICY_EXPLAIN);
        return policy_load(&policy, &input, error)
                   ? explain(invocation, &policy.scope, false, error)
                   : STATUS_FAILURE;
    }
    if (invocation->layer.count > 0 || invocation->names.count > 0) {
        fail(error, "%s", _("inside a sandbox, why explains that sandbox and takes no START"));
        return STATUS_FAILURE;
    }
    autoscope scope = {0};
    return inside_read_scope(&scope, error) ? explain(invocation, &scope, true, error)
                                            : STATUS_FAILURE;
}
