#include "wrapper/cli/doctor_programs.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/preset.h"
#include "wrapper/config/system.h"
#include "wrapper/shelf/subcommand.h"
#include "wrapper/store/taint_log.h"

#define OWN_LINE "scopeshelf: "

/*
 * A file, since a program that the shell starts in the background would hold a pipe open. $0 is the
 * time that macOS needs to log a denial.
 */
static const char script[] =
    "out=$(mktemp) || exit; \"$@\" >\"$out\" 2>&1; status=$?; sleep \"$0\"; [ $status = 0 ] || "
    "printf '%s\\nexit %s\\n' \"$(tail -n 5 \"$out\")\" $status | sed 's/^/" DOCTOR_QUOTE
    "/'; exit $status";

/* It is always the same, so that the log and the private folders of one workspace are reused. */
static char *make_workspace(const Machine *machine)
{
    char *folder = xasprintf("%s-doctor", machine->cache_folder);
    if (!file_remove_tree(folder) || !folder_create(folder))
        perror(folder);
    return folder;
}

static void remove_workspace(char **folder)
{
    if (!file_remove_tree(*folder))
        perror(*folder);
    free(*folder);
}

/* The summary of refusals repeats what --watch has said. */
static void read_output(const char *output, bool has_failed, Finding *finding)
{
    autofree char *summary = xasprintf(OWN_LINE "%s", _("this was blocked:"));
    const bool has_run = !has_failed || strstr(output, DOCTOR_QUOTE) != NULL;
    autolist lines = list_split(output, "\r\n");
    EACH(line, &lines) {
        if (!has_run || text_starts(*line, DOCTOR_QUOTE))
            advise(&finding->lack, "%s", *line);
        else if (text_starts(*line, OWN_LINE) && !text_equal(*line, summary))
            list_add_new(&finding->denied, *line + strlen(OWN_LINE));
    }
    if (has_failed && finding->lack.lines.count == 0)
        fail(&finding->lack, "%s", _("it could not be set up, or did not end"));
}

static void try_program(const Machine *machine, const char *name, const char *preset,
                        const char *const *command, Findings *findings)
{
    AUTO(remove_workspace) char *workspace = make_workspace(machine);
    autolist words = {0};
    LIST_ADD(&words, "run", workspace, "--cd", workspace, "--no-network", "--no-checkpoints",
             "--watch");
    if (preset != NULL)
        LIST_ADD(&words, "--preset", preset);
    LIST_ADD(&words, "--", "/bin/sh", "-c", script, system_selected() == SYSTEM_MACOS ? "1" : "0");
    list_add_all(&words, command);
    int status;
    autofree char *output =
        subcommand_run(machine, (const char *const *)words.items, NULL, &status);

    findings_add(findings, intern(name), NULL);
    Finding *finding = &findings->items[findings->count - 1];
    finding->program = intern(preset || !text_equal(name, "git") ? path_name(*command) : name);
    read_output(output, status != 0, finding);
}

#define TRY(machine, name, preset, findings, ...)                                                  \
    try_program(machine, name, preset, (const char *const[]){__VA_ARGS__, NULL}, findings)

/* A program that a sandbox could have written must not get an agent's sign-in. */
static void try_agents(const Machine *machine, Findings *findings)
{
    AUTO(error_free) Error ignored = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    autopresets agents = {0};
    if (!taint_log_read(machine, &taint_log, &ignored) ||
        !presets_read(machine->config_folder, PRESET_AGENT, &agents, &ignored))
        return;
    EACH(agent, &agents) {
        const char *command = config_value(&agent->layer, KEY_AGENT_COMMAND);
        autofree char *program = machine_find_program(machine, command);
        autofree char *name = xasprintf("agent-%s", agent->name);
        if (program != NULL && !taint_is_on_path(&taint_log, program))
            TRY(machine, name, agent->name, findings, command, "--version");
    }
}

void doctor_try_programs(const Machine *machine, Findings *findings)
{
    const char *named = list_value(&machine->environment, "SHELL");
    const char *shell = named && *named ? named : machine->account_shell;
    const bool logs_in = system_selected() == SYSTEM_MACOS && !text_ends(shell, "csh");
    TRY(machine, "shell", NULL, findings, shell, logs_in ? "-il" : "-i", "-c", "true");
    autofree char *git = machine_find_program(machine, "git");
    if (git != NULL)
        TRY(machine, "git", NULL, findings, "/bin/sh", "-c",
            "git init -q && : >file && git add file && git status --short");
    try_agents(machine, findings);
}

List doctor_describe_start(const Machine *machine)
{
    AUTO(remove_workspace) char *workspace = make_workspace(machine);
    autofree char *output = SUBCOMMAND(machine, "run", workspace, "--cd", workspace, "--verbose",
                                       "--no-network", "--", "scopeshelf", "scope", "--verbose");
    return list_split(output, "\r\n");
}
