/* From the entries of the layers to claims. */
#include <errno.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/file.h"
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
    {KEY_PROTECTED, ZONE_PROTECTED, PURPOSE_RUNS_OUTSIDE},
    {KEY_APPENDED_PROFILES, ZONE_PROTECTED, PURPOSE_RUNS_OUTSIDE},
    {KEY_SOCKETS, ZONE_READ_ONLY, PURPOSE_SERVICE},
    {KEY_DEVICES, ZONE_WRITABLE, PURPOSE_DEVICE},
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
    autofree char *own =
        entry->origin.layer == LAYER_PROJECT ? path_parent(entry->origin.source) : NULL;
    if (own != NULL)
        return path_join(own, text_equal(path, ".") ? "" : path);
    if (*path == '/' || folder != NULL)
        return path_join(folder, path);
    autofree char *origin = origin_describe(entry->origin, host->home);
    fail(error, _("\"%s\" (%s) is relative, and there is no workspace to resolve it against"), path,
         origin);
    advise(error, "%s", _("Start the path with / or ~/, or add --cd DIR."));
    return NULL;
}

static void claim_one(const Surveyor *surveyor, const char *path, Claim pattern)
{
    if (pattern.purpose == PURPOSE_STARTUP)
        claim_startup_file(surveyor->facts, path, pattern);
    else if (pattern.purpose == PURPOSE_PROGRAM)
        claim_program_folder(surveyor->survey->host, surveyor->facts, path, pattern);
    else
        claim_path(surveyor->facts, path, pattern);

    /* A preset or feature lifts the blocks on its own paths; see scope_decide(). */
    const Layer layer = pattern.origin.layer;
    if (layer != LAYER_BUILT_IN && layer_is_preset(layer) &&
        (pattern.purpose == PURPOSE_GRANT || pattern.purpose == PURPOSE_SERVICE)) {
        pattern.zone = ZONE_UNBLOCKED;
        claim_path(surveyor->facts, path, pattern);
    }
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
    autofree char *folder = path_parent(path);
    if (pattern.zone == ZONE_PROTECTED && access(folder, R_OK) != 0 && errno == EACCES)
        claim_unexamined(claim_path(surveyor->facts, path, pattern), EACCES);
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
    if (zone_restricts(pattern.zone) && usual != NULL && !text_equal(usual, expanded))
        claim_expanded(surveyor, entry, usual, pattern);
}

static bool is_claimed_writable(const Facts *facts, const char *path)
{
    autofree char *real = file_real_path(path);
    EACH(claim, &facts->claims)
        if (claim->zone == ZONE_WRITABLE && text_equal(claim->place.real, real))
            return true;
    return false;
}

/* "PATH=NAME": a link inside to the first of this feature's own paths with that name. */
static void claim_link(const Surveyor *surveyor, const Entry *entry)
{
    autofree char *written = assignment_name(entry->value);
    autofree char *path = environment_expand(entry, written, surveyor->survey->environment);
    EACH(claim, &surveyor->facts->claims) {
        Place *target = &claim->place;
        if (path != NULL && claim->origin.source == entry->origin.source &&
            claim->zone == ZONE_READ_ONLY && target->identity.kind != KIND_MISSING &&
            text_equal(path_name(target->given), entry->value + strlen(written) + 1)) {
            links_add(&target->links, &(Link){.path = path, .target = target->real});
            return;
        }
    }
}

static bool claim_entry(const Surveyor *surveyor, const Entry *entry, const Meaning *meaning,
                        Error *error)
{
    const Survey *survey = surveyor->survey;
    const bool granted = meaning->purpose == PURPOSE_GRANT || meaning->purpose == PURPOSE_WORKSPACE;
    Claim pattern = {.zone = meaning->zone, .purpose = meaning->purpose, .origin = entry->origin};
    const bool demoted = survey->review && granted && meaning->zone == ZONE_WRITABLE &&
                         config_agent_of(survey->config, entry->origin) == NULL;
    if (demoted)
        pattern.zone = ZONE_READ_ONLY;
    if (entry->origin.layer == LAYER_BUILT_IN) {
        pattern.need = granted ? NEED_IF_HIDDEN : NEED_OPTIONAL;
        pattern.purpose = meaning->purpose == PURPOSE_BLOCK ? PURPOSE_SECRET : meaning->purpose;
    }
    if (layer_is_preset(entry->origin.layer)) {
        claim_preset_entry(surveyor, entry, pattern);
        return true;
    }

    pattern.need = granted ? NEED_REQUIRED : NEED_OPTIONAL;
    if (granted && entry->origin.layer == LAYER_PROJECT) {
        /* A fresh clone may lack what its file names, such as a build folder. */
        autofree char *own = path_parent(entry->origin.source);
        pattern.within = intern(own);
        pattern.need = meaning->purpose == PURPOSE_WORKSPACE ? NEED_REQUIRED : NEED_OPTIONAL;
    }
    const char *folder = meaning->zone == ZONE_BLOCKED ? survey->folder : survey->workspace;
    autofree char *path = survey_path(survey->host, entry, folder, error);
    if (path != NULL && !(demoted && is_claimed_writable(surveyor->facts, path)))
        claim_one(surveyor, path, pattern);
    return path != NULL;
}

static bool claim_all(const Surveyor *surveyor, Error *error)
{
    const Config *config = surveyor->survey->config;
    const Entry *workspace = config_last(config, KEY_WORKING_DIRECTORY);
    EACH(entry, config)
        for (const Meaning *meaning = meanings; meaning < meanings + COUNT(meanings); meaning++)
            if (meaning->key == entry->key &&
                (entry->key != KEY_WORKING_DIRECTORY || entry == workspace) &&
                !claim_entry(surveyor, entry, meaning, error))
                return false;
    EACH(entry, config)
        if (entry->key == KEY_LINKS)
            claim_link(surveyor, entry);
    return true;
}

bool claim_entries(const Survey *survey, Facts *facts, Error *error)
{
    Surveyor surveyor = {.survey = survey, .facts = facts};
    list_extend(&surveyor.places, &survey->host->places);
    surveyor.zdotdir_source = claim_loaded_files(survey, facts, &surveyor.places);
    const bool complete = claim_all(&surveyor, error);
    list_free(&surveyor.places);
    free(surveyor.zdotdir_source);
    return complete;
}
