#include "wrapper/check/trial.h"
#include "wrapper/cli/doctor_programs.h"
#include "wrapper/cli/doctor_report.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/merge.h"
#include "wrapper/gate/upstream_proxy.h"
#include "wrapper/sandbox/finding.h"

enum {
    TEXT_COLUMN = 8
};

/* Only a real start shows that namespaces, filters and mounts are all permitted. */
static void examine_starts(const Machine *machine, Findings *findings)
{
    Trials trials;
    Error *lack = findings_add(findings, "sandbox", N_("A sandbox starts"));
    if (trials_begin(&trials, machine, lack) && trial_starts(&trials, "", lack)) {
        lack = findings_add(findings, "network-filter", N_("The network filter starts"));
        autoupstream upstream = {0};
        if (upstream_proxies_read(&machine->environment, &upstream, lack))
            trial_starts(&trials, "--allow-host check.invalid", lack);
    }
    trials_end(&trials);
}

static void examine_setup(const Machine *machine, Findings *findings)
{
    Error *lack =
        findings_add(findings, "configuration", N_("Your settings and launchers are valid"));
    AUTO(layers_free) Layers layers = {0};
    layers_read_shared(&layers, machine->config_folder, lack);
    autolist names = launcher_names(machine->config_folder);
    EACH(name, &names)
        launcher_read(machine->config_folder, *name, &layers.launcher, lack);

    lack = findings_add(findings, "on-path", N_("Your PATH finds this scopeshelf"));
    autofree char *word = text_shell_word(machine->binary);
    if (!machine_finds_binary(machine))
        advise(lack, _("To put it there: %s link"), word);
}

/* The terminal wraps these itself, so that a command in them can be copied whole. */
static void add_lines(Page *page, size_t indent, const List *lines)
{
    const size_t width = page->width;
    page->width = 0;
    EACH(line, lines)
        page_line(page, TONE_PLAIN, indent, *line);
    page->width = width;
}

static void add_findings(Page *page, const Findings *findings)
{
    EACH(finding, findings) {
        const bool ok = finding->lack.lines.count == 0;
        autofree char *subject = finding->program
                                     ? xasprintf(_("%s runs in a sandbox"), finding->program)
                                     : xstrdup(translate(finding->subject));
        page_words(page, ok ? TONE_GOOD : TONE_WARNING, 0, ok ? _("yes") : _("NO"));
        page_line(page, TONE_PLAIN, TEXT_COLUMN, subject);
        add_lines(page, TEXT_COLUMN, &finding->lack.lines);
        add_lines(page, TEXT_COLUMN, &finding->denied);
    }
    page_end_line(page);
}

/* What --report adds. Both are empty without it. */
typedef struct {
    List facts;
    List start;
} Report;

static void print_text(const Findings *findings, const Report *report)
{
    Page page = page_for(stdout);
    add_lines(&page, 0, &report->facts);
    if (report->facts.count > 0)
        page_end_line(&page);
    add_findings(&page, findings);
    add_lines(&page, 0, &report->start);
    if (report->facts.count == 0)
        page_line(&page, TONE_PLAIN, 0, _("To try the ways out on this machine: scopeshelf check"));
    page_print(&page, stdout);
}

static void print_json(const Findings *findings, const Report *report)
{
    autojson *json = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(json, "findings");
    EACH(finding, findings) {
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "name", finding->name);
        cJSON_AddBoolToObject(item, "ok", finding->lack.lines.count == 0);
        json_add_list(item, "advice", &finding->lack.lines);
        json_add_list(item, "denied", &finding->denied);
        cJSON_AddItemToArray(items, item);
    }
    if (report->facts.count > 0) {
        json_add_list(json, "facts", &report->facts);
        json_add_list(json, "start", &report->start);
    }
    report_json(json);
}

/* A program may print anything, so of its output only the last line stays, which is its status. */
static void remove_quotes(List *lines)
{
    while (lines->count > 1 && text_starts(lines->items[0], DOCTOR_QUOTE))
        list_remove(lines, lines->items[0]);
}

static Report make_report(const Machine *machine, Findings *findings)
{
    Report report = {doctor_facts(machine), doctor_describe_start(machine)};
    doctor_redact(machine, &report.facts);
    doctor_redact(machine, &report.start);
    EACH(finding, findings) {
        remove_quotes(&finding->lack.lines);
        doctor_redact(machine, &finding->lack.lines);
        doctor_redact(machine, &finding->denied);
    }
    return report;
}

int command_doctor(const Invocation *invocation, Error *error)
{
    (void)error;
    const Machine *machine = invocation->machine;
    AUTO(findings_free) Findings findings = {0};
    examine_starts(machine, &findings);
    /* Only the first finding, whether a sandbox starts, decides the exit status. */
    const bool starts = findings.items[0].lack.lines.count == 0;
    sandbox_diagnose(&findings);
    examine_setup(machine, &findings);
    if (starts)
        doctor_try_programs(machine, &findings);
    Report report = invocation->report ? make_report(machine, &findings) : (Report){0};
    (invocation->json ? print_json : print_text)(&findings, &report);
    list_free(&report.facts);
    list_free(&report.start);
    return !starts;
}
