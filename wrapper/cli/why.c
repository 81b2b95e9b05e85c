#include "wrapper/cli/why.h"

#include <stdio.h>
#include <unistd.h>

#include "banner/banner.h"
#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/cure.h"
#include "wrapper/cli/inside.h"
#include "wrapper/cli/options.h"
#include "wrapper/cli/report.h"
#include "wrapper/cli/start.h"
#include "wrapper/host/place.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/names.h"
#include "wrapper/scope/serial.h"

enum {
    MARGIN = 2
};

void why_add_row(Page *page, const char *label, const char *text)
{
    if (text == NULL)
        return;
    page_tab(page, MARGIN);
    page_words(page, TONE_CALM, MARGIN, label);
    page_line(page, TONE_PLAIN, BANNER_VALUE_COLUMN, text);
}

void why_add_verdict(Page *page, const char *subject, bool reachable, const char *verdict)
{
    autofree char *line = xasprintf("%s: %s", subject, verdict);
    page_line(page, reachable ? TONE_GOOD : TONE_BAD, 0, line);
}

/* In a private folder, what the machine has is not there; anything else can be made. */
static bool is_reachable(Verdict verdict, const Place *place, bool inside)
{
    if (verdict.zone != ZONE_PRIVATE)
        return zone_is_readable(verdict.zone);
    return inside || verdict.rule->purpose == PURPOSE_KERNEL ||
           place->identity.kind == KIND_MISSING || text_equal(place->real, verdict.rule->path);
}

/* A block or protection that was missing at the start holds since the guard has seen it appear. */
static Verdict decide_now(const Scope *scope, const char *path)
{
    const Verdict verdict = scope_decide(scope, path);
    const Rule *dormant = verdict.dormant;
    return dormant != NULL && access(dormant->path, F_OK) == 0
               ? (Verdict){dormant->zone, dormant, NULL}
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
    if (verdict.dormant == NULL)
        return NULL;
    autofree char *rule = rule_describe(verdict.dormant, scope->home);
    return xasprintf(_("Once it exists, it is %s: %s"),
                     translate(zone_names[verdict.dormant->zone].text), rule);
}

static int explain_path(const Invocation *invocation, const Scope *scope, bool inside, Error *error)
{
    autofree char *path = host_absolute(invocation->host, invocation->subject, error);
    if (path == NULL)
        return STATUS_FAILURE;
    autoplace place = place_locate(path);
    const Link *hidden = inside ? NULL : scope_hidden_link(scope, &place.links);
    const Verdict at_end = decide_now(scope, place.real);
    const bool link_decides = hidden != NULL && is_reachable(at_end, &place, inside);
    const Verdict verdict = link_decides ? scope_decide(scope, hidden->path) : at_end;
    const bool reachable = !link_decides && is_reachable(verdict, &place, inside);
    const bool writable =
        reachable && (zone_is_writable(verdict.zone) || verdict.zone == ZONE_PRIVATE);
    autofree char *cure =
        writable ? NULL
                 : cure_for(invocation->host, scope, verdict, link_decides ? path : place.real);

    if (invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "path", place.given);
        json_add_string(json, "realPath", place.real);
        json_add_string(json, "zone", zone_names[verdict.zone].json);
        cJSON_AddBoolToObject(json, "reachable", reachable);
        cJSON_AddBoolToObject(json, "writable", writable);
        cJSON_AddItemToObject(json, "rule", rule_to_json(verdict.rule));
        json_add_string(json, "change", cure);
        report_json(json);
        return !reachable;
    }
    autofree char *shown = path_abbreviate(place.given, invocation->host->home);
    autofree char *real = path_abbreviate(place.real, scope->home);
    autofree char *rule = rule_describe(verdict.rule, scope->home);
    autofree char *note = note_on(scope, place.real, verdict, reachable);
    Page page = page_for(stdout);
    why_add_verdict(&page, shown, reachable, translate(zone_names[verdict.zone].text));
    why_add_row(&page, _("Leads to:"), text_equal(shown, real) ? NULL : real);
    why_add_row(&page, _("Rule:"), rule);
    why_add_row(&page, _("Note:"), note);
    why_add_row(&page, _("To change:"), cure);
    autofree char *word = text_shell_word(real);
    autofree char *request = xasprintf("scopeshelf request %s%s", word, reachable ? "" : ":ro");
    const Purpose purpose = verdict.rule->purpose;
    const bool grantable =
        verdict.zone == ZONE_INVISIBLE || (verdict.zone == ZONE_READ_ONLY && !scope->review &&
                                           (purpose == PURPOSE_GRANT || purpose == PURPOSE_SYSTEM));
    why_add_row(&page, _("To ask now:"),
                inside && grantable && !path_within(scope->home, place.real) ? request : NULL);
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
        autostart start = {0};
        return start_resolve(&start, invocation, AIM_EXPLAIN, error)
                   ? explain(invocation, &start.scope, false, error)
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
