#include "wrapper/machine/startup.h"

#include "banner/verbose.h"
#include "base/file.h"
#include "base/path.h"
#include "shellrc/loads.h"
#include "wrapper/machine/resolve.h"

void candidates_add_startup_file(Facts *facts, const char *path, Candidate pattern)
{
    Candidate protection = pattern;
    protection.zone = ZONE_PROTECTED;
    if (candidates_add(facts, path, protection)->path.error != ENOENT || verbose_is_on() ||
        pattern.need == NEED_REQUIRED)
        candidates_add(facts, path, pattern);
}

static void add_loads(const Survey *survey, const Loads *loads, bool in_use, Facts *facts)
{
    EACH(file, &loads->files)
        candidates_add(facts, *file,
                       (Candidate){.zone = ZONE_PROTECTED, .purpose = PURPOSE_STARTUP});
    if (in_use)
        EACH(path, &loads->needed)
            PUSH(&facts->loaded, resolve_path(*path));
    /* Such a plugin saves its agent's address there, and would complain at every start. */
    autofree char *ssh = path_join(survey->machine->home, ".ssh");
    if (in_use && loads->starts_ssh_agent && !survey->backend->by_name)
        candidates_add(facts, ssh,
                       (Candidate){.zone = ZONE_PRIVATE, .purpose = PURPOSE_PRIVATE_DATA});
    EACH(history, &loads->histories) {
        autoresolved resolved = resolve_path(*history);
        if (resolved.file_id.kind == KIND_FILE &&
            path_below(resolved.real, survey->machine->real_home))
            candidates_add(facts, *history,
                           (Candidate){.zone = ZONE_BLOCKED, .purpose = PURPOSE_SECRET});
    }
}

char *survey_startup_files(const Survey *survey, Facts *facts, List *path_variables)
{
    char *zdotdir_source = NULL;
    const char *passed = list_value(survey->environment, "ZDOTDIR");
    if (passed != NULL)
        list_set(path_variables, "ZDOTDIR", passed);

    for (ShellFamily family = SHELL_OTHER; family <= SHELL_FISH; family++) {
        AUTO(loads_free)
        Loads loads = loads_find(family, survey->environment, survey->backend->login_shell);
        add_loads(survey, &loads, family == shell_family(survey->shell), facts);
        if (family == SHELL_ZSH && loads.zdotdir != NULL) {
            list_set(path_variables, "ZDOTDIR", loads.zdotdir);
            zdotdir_source = file_real_path(loads.zdotdir_source);
        }
    }
    return zdotdir_source;
}
