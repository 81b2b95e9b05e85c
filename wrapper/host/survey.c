#include "wrapper/host/survey.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/words.h"
#include "wrapper/host/claims.h"
#include "wrapper/scope/environment.h"

typedef struct {
    Key key;
    Zone zone;
    Purpose purpose;
} Meaning;

static const Meaning meanings[] = {
    {KEY_INVISIBLE, ZONE_INVISIBLE, PURPOSE_SHARED},
    {KEY_PRIVATE, ZONE_PRIVATE, PURPOSE_TEMP},
    {KEY_WRITABLE, ZONE_WRITABLE, PURPOSE_GRANT},
    {KEY_READ_ONLY, ZONE_READ_ONLY, PURPOSE_GRANT},
    {KEY_BLOCKED, ZONE_BLOCKED, PURPOSE_BLOCK},
    {KEY_PRIVATE_KEYS, ZONE_BLOCKED, PURPOSE_PRIVATE_KEYS},
    {KEY_STARTUP_FILES, ZONE_READ_ONLY, PURPOSE_STARTUP},
    {KEY_LOADED_FILES, ZONE_READ_ONLY, PURPOSE_STARTUP},
    {KEY_PROGRAM_FOLDERS, ZONE_READ_ONLY, PURPOSE_PROGRAM},
    {KEY_WORKING_DIRECTORY, ZONE_WRITABLE, PURPOSE_WORKSPACE},
};

typedef struct {
    const Survey *survey;
    Facts *facts;
    List places;          /* what a preset's $NAME stands for */
    char *zdotdir_source; /* real; the file that sets ZDOTDIR, if one does */
} Surveyor;

char *survey_path(const Host *host, const Entry *entry, const char *folder, Error *error)
{
    autofree char *path = environment_expand(entry, entry->value, &host->places);
    if (*path == '/' || folder != NULL)
        return path_join(folder, path);
    autofree char *origin = origin_describe(entry->origin, host->home);
    fail(error, _("\"%s\" (%s) is relative, and there is no workspace to resolve it against"), path,
         origin);
    advise(error, "%s", _("Start the path with / or ~/, or add --cd DIR."));
    return NULL;
}

static void claim_program_folder(const Surveyor *surveyor, const char *path, Claim pattern)
{
    const Place *place = &claim_path(surveyor->facts, path, pattern)->place;
    pattern.need = NEED_IF_HIDDEN;
    if (place->identity.kind == KIND_FOLDER &&
        path_below(place->real, surveyor->survey->host->real_home))
        claim_link_targets(surveyor->facts, path, pattern, 0);
}

static void claim_one(const Surveyor *surveyor, const char *path, Claim pattern)
{
    if (pattern.purpose == PURPOSE_STARTUP)
        claim_startup_file(surveyor->facts, path, pattern);
    else if (pattern.purpose == PURPOSE_PROGRAM)
        claim_program_folder(surveyor, path, pattern);
    else
        claim_path(surveyor->facts, path, pattern);
}

/* A preset's path may start with a variable and hold a wildcard. */
static void claim_expanded(const Surveyor *surveyor, const Entry *entry, const char *expanded,
                           Claim pattern)
{
    if (text_starts(entry->value, "$ZDOTDIR"))
        pattern.derived_from = surveyor->zdotdir_source;
    autofree char *path = path_join(surveyor->survey->folder, expanded);
    const char *wildcard = strchr(entry->value, '*');
    if (wildcard == NULL) {
        claim_one(surveyor, path, pattern);
        return;
    }

    autofree char *head = xstrndup(path, strlen(path) - strlen(wildcard));
    autofree char *escaped = words_escape(head);
    autofree char *wanted = xasprintf("%s%s", escaped, wildcard);
    glob_t matches = {0};
    if (glob(wanted, 0, NULL, &matches) == 0)
        for (size_t i = 0; i < matches.gl_pathc; i++)
            claim_one(surveyor, matches.gl_pathv[i], pattern);
    globfree(&matches);
}

static void claim_preset_entry(const Surveyor *surveyor, const Entry *entry, Claim pattern)
{
    autofree char *expanded = environment_expand(entry, entry->value, &surveyor->places);
    if (expanded != NULL)
        claim_expanded(surveyor, entry, expanded, pattern);
    /* Not every program obeys XDG_CONFIG_HOME and its kin, and not every start has them. */
    autofree char *usual =
        environment_expand(entry, entry->value, &surveyor->survey->host->defaults);
    const bool restricts = pattern.zone == ZONE_BLOCKED || pattern.zone == ZONE_PROTECTED;
    if (restricts && usual != NULL && !text_equal(usual, expanded))
        claim_expanded(surveyor, entry, usual, pattern);
}

static bool claim_entry(const Surveyor *surveyor, const Entry *entry, const Meaning *meaning,
                        Error *error)
{
    const Survey *survey = surveyor->survey;
    const bool granted = meaning->purpose == PURPOSE_GRANT || meaning->purpose == PURPOSE_WORKSPACE;
    Claim pattern = {.zone = meaning->zone, .purpose = meaning->purpose, .origin = entry->origin};
    if (entry->origin.layer == LAYER_BUILT_IN) {
        pattern.need = granted ? NEED_IF_HIDDEN : NEED_OPTIONAL;
        pattern.purpose = meaning->purpose == PURPOSE_BLOCK ? PURPOSE_SECRET : meaning->purpose;
    }
    if (layer_is_preset(entry->origin.layer)) {
        claim_preset_entry(surveyor, entry, pattern);
        return true;
    }

    pattern.need = granted ? NEED_REQUIRED : NEED_OPTIONAL;
    const char *folder = meaning->zone == ZONE_BLOCKED ? survey->folder : survey->workspace;
    autofree char *path = survey_path(survey->host, entry, folder, error);
    if (path != NULL)
        claim_one(surveyor, path, pattern);
    return path != NULL;
}

static bool claim_entries(const Surveyor *surveyor, Error *error)
{
    const Config *config = surveyor->survey->config;
    const Entry *workspace = config_last(config, KEY_WORKING_DIRECTORY);
    EACH(entry, config)
        for (const Meaning *meaning = meanings; meaning < meanings + COUNT(meanings); meaning++)
            if (meaning->key == entry->key &&
                (entry->key != KEY_WORKING_DIRECTORY || entry == workspace) &&
                !claim_entry(surveyor, entry, meaning, error))
                return false;
    return true;
}

/* The shell, and the folders on PATH that are plainly there to hold programs. */
static void claim_programs(const Surveyor *surveyor)
{
    const Claim pattern = {
        .zone = ZONE_READ_ONLY, .purpose = PURPOSE_PROGRAM, .need = NEED_IF_HIDDEN};
    claim_path(surveyor->facts, surveyor->survey->shell, pattern);
    const char *search_path = list_value(surveyor->survey->environment, "PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");
    EACH(folder, &folders) {
        autofree char *path = path_clean(*folder);
        const char *name = path_name(path);
        if (**folder == '/' &&
            (text_equal(name, "bin") || text_equal(name, "sbin") || text_equal(name, "shims")))
            claim_program_folder(surveyor, *folder, pattern);
    }
}

bool survey_run(const Survey *survey, Facts *facts, Error *error)
{
    list_add_all(&facts->once_writable, (const char *const *)survey->ledger->paths.items);
    Surveyor surveyor = {.survey = survey, .facts = facts};
    EACH(place, &survey->host->places)
        list_add(&surveyor.places, *place);

    claim_path(facts, "/", (Claim){.zone = ZONE_READ_ONLY, .purpose = PURPOSE_SYSTEM});
    claim_homes(survey->host, facts);
    surveyor.zdotdir_source = claim_loaded_files(survey, facts, &surveyor.places);
    const bool complete = claim_entries(&surveyor, error);
    claim_programs(&surveyor);
    claim_machinery(survey, facts);
    claim_mirrored(survey->host, facts);
    EACH(claim, &facts->claims)
        EACH(link, &claim->place.links)
            ledger_recognise(survey->ledger, link->path, &facts->once_writable);

    list_free(&surveyor.places);
    free(surveyor.zdotdir_source);
    return complete;
}
