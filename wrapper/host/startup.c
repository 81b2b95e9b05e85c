/* Shell startup files: the sandbox may read them, but a shell outside runs them. */
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "shellrc/loads.h"
#include "wrapper/host/claims.h"
#include "wrapper/host/place.h"

void claim_startup_file(Facts *facts, const char *path, Claim pattern)
{
    Claim guard = pattern;
    guard.zone = ZONE_PROTECTED;
    claim_path(facts, path, guard);
    if (claim_path(facts, path, pattern)->place.identity.kind == KIND_FOLDER) {
        claim_link_targets(facts, path, guard, 1);
        claim_link_targets(facts, path, pattern, 1);
    }
}

static void claim_loads(const Survey *survey, const Loads *loads, bool in_use, Facts *facts)
{
    EACH(file, &loads->files) {
        claim_path(facts, *file, (Claim){.zone = ZONE_PROTECTED, .purpose = PURPOSE_STARTUP});
        if (in_use)
            PUSH(&facts->loaded, place_locate(*file));
    }
    EACH(history, &loads->histories) {
        autoplace place = place_locate(*history);
        if (place.identity.kind == KIND_FILE && path_below(place.real, survey->host->real_home))
            claim_path(facts, *history, (Claim){.zone = ZONE_BLOCKED, .purpose = PURPOSE_SECRET});
    }
}

char *claim_loaded_files(const Survey *survey, Facts *facts, List *places)
{
    char *zdotdir_source = NULL;
    const char *passed = list_value(survey->environment, "ZDOTDIR");
    if (passed != NULL)
        list_set(places, "ZDOTDIR", passed);

    for (ShellFamily family = SHELL_OTHER; family <= SHELL_FISH; family++) {
        AUTO(loads_free)
        Loads loads = loads_find(family, survey->environment, survey->site->login_shell);
        claim_loads(survey, &loads, family == shell_family(survey->shell), facts);
        if (family == SHELL_ZSH && loads.zdotdir != NULL) {
            list_set(places, "ZDOTDIR", loads.zdotdir);
            zdotdir_source = file_real_path(loads.zdotdir_source);
        }
    }
    return zdotdir_source;
}
