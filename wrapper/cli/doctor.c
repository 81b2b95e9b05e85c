#include "wrapper/check/trial.h"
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

static void print_findings(const Findings *findings)
{
    Page page = page_for(stdout);
    EACH(finding, findings) {
        const bool ok = finding->lack.lines.count == 0;
        page_words(&page, ok ? TONE_GOOD : TONE_WARNING, 0, ok ? _("yes") : _("NO"));
        page_line(&page, TONE_PLAIN, TEXT_COLUMN, translate(finding->subject));
        /* The terminal wraps the advice itself, so that a command in it can be copied whole. */
        const size_t width = page.width;
        page.width = 0;
        EACH(line, &finding->lack.lines)
            page_line(&page, TONE_PLAIN, TEXT_COLUMN, *line);
        page.width = width;
    }
    page_end_line(&page);
    page_line(&page, TONE_PLAIN, 0, _("To try the ways out on this machine: scopeshelf check"));
    page_print(&page, stdout);
}

static void print_json(const Findings *findings)
{
    autojson *json = cJSON_CreateObject();
    cJSON *items = cJSON_AddArrayToObject(json, "findings");
    EACH(finding, findings) {
        cJSON *item = cJSON_CreateObject();
        json_add_string(item, "name", finding->name);
        cJSON_AddBoolToObject(item, "ok", finding->lack.lines.count == 0);
        json_add_list(item, "advice", &finding->lack.lines);
        cJSON_AddItemToArray(items, item);
    }
    report_json(json);
}

int command_doctor(const Invocation *invocation, Error *error)
{
    (void)error;
    AUTO(findings_free) Findings findings = {0};
    examine_starts(invocation->machine, &findings);
    sandbox_diagnose(&findings);
    examine_setup(invocation->machine, &findings);
    (invocation->json ? print_json : print_findings)(&findings);
    /* Only the first finding, whether a sandbox starts, decides the exit status. */
    return findings.items[0].lack.lines.count > 0;
}
