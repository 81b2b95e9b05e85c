#include "wrapper/policy/entries.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/startup.h"
#include "wrapper/scope/environment.h"

typedef struct {
    Key key;
    Zone zone;
    Purpose purpose;
} Meaning;

static const Meaning meanings[] = {
    {KEY_INVISIBLE, ZONE_INVISIBLE, PURPOSE_SHARED},
    {KEY_PRIVATE, ZONE_PRIVATE, PURPOSE_TEMP},
    {KEY_PRIVATE_DATA, ZONE_PRIVATE, PURPOSE_PRIVATE_DATA},
    {KEY_STATE_FOLDERS, ZONE_WRITABLE, PURPOSE_GRANT},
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
    {KEY_TRUST_RECORDS, ZONE_READ_ONLY, PURPOSE_STARTUP},
    {KEY_PROGRAM_FOLDERS, ZONE_READ_ONLY, PURPOSE_PROGRAM},
    {KEY_WORKING_DIRECTORY, ZONE_WRITABLE, PURPOSE_WORKSPACE},
};

typedef struct {
    const Survey *survey;
    Facts *facts;
    List path_variables;  /* what a preset's $NAME stands for */
    char *zdotdir_source; /* real; the file that sets ZDOTDIR, if one does */
} Surveyor;

char *entry_path(const Machine *machine, const Entry *entry, const char *folder, Error *error)
{
    autofree char *path = environment_expand(entry, entry->value, &machine->path_variables);
    autofree char *own =
        entry->origin.layer == LAYER_PROJECT ? path_parent(entry->origin.source) : NULL;
    if (own != NULL)
        return path_join(own, text_equal(path, ".") ? "" : path);
    if (*path == '/' || folder != NULL)
        return path_join(folder, path);
    autofree char *origin = origin_describe(entry->origin, machine->home);
    fail(error, _("\"%s\" (%s) is relative, and there is no workspace to resolve it against"), path,
         origin);
    advise(error, "%s", _("Start the path with / or ~/, or add --cd DIR."));
    return NULL;
}

static void add_one(const Surveyor *surveyor, const char *path, Candidate pattern)
{
    if (pattern.purpose == PURPOSE_STARTUP)
        candidates_add_startup_file(surveyor->facts, path, pattern);
    else if (pattern.purpose == PURPOSE_PROGRAM)
        candidates_add_program_folder(surveyor->survey->machine, surveyor->facts, path, pattern);
    else
        candidates_add(surveyor->facts, path, pattern);

    /* A preset or feature lifts the blocks on its own paths; see scope_decide(). */
    const Layer layer = pattern.origin.layer;
    if (layer != LAYER_BUILT_IN && layer_is_preset(layer) &&
        (pattern.purpose == PURPOSE_GRANT || pattern.purpose == PURPOSE_SERVICE ||
         pattern.purpose == PURPOSE_TEMP)) {
        pattern.zone = ZONE_UNBLOCKED;
        candidates_add(surveyor->facts, path, pattern);
    }
}

/* A preset's path may start with a variable and hold a wildcard. */
static void add_expanded(const Surveyor *surveyor, const Entry *entry, const char *expanded,
                         Candidate pattern)
{
    if (text_starts(entry->value, "$ZDOTDIR"))
        pattern.derived_from = surveyor->zdotdir_source;
    autofree char *path = path_join(surveyor->survey->folder, expanded);
    const char *wildcard = strchr(entry->value, '*');
    if (wildcard == NULL) {
        add_one(surveyor, path, pattern);
        return;
    }

    autofree char *folder = path_parent(path);
    if (pattern.zone == ZONE_PROTECTED && access(folder, R_OK) != 0 && errno == EACCES)
        candidate_mark_unexamined(candidates_add(surveyor->facts, path, pattern), EACCES);
    autolist matches = {0};
    paths_add_matching(&matches, path, wildcard);
    EACH(match, &matches)
        add_one(surveyor, *match, pattern);
}

static void add_preset_entry(const Surveyor *surveyor, const Entry *entry, Candidate pattern)
{
    autofree char *expanded = environment_expand(entry, entry->value, &surveyor->path_variables);
    if (expanded != NULL)
        add_expanded(surveyor, entry, expanded, pattern);
    /* Not every program obeys XDG_CONFIG_HOME and its kin, and not every start has them. */
    autofree char *usual =
        environment_expand(entry, entry->value, &surveyor->survey->machine->default_paths);
    if (zone_restricts(pattern.zone) && usual != NULL && !text_equal(usual, expanded))
        add_expanded(surveyor, entry, usual, pattern);
}

static bool has_writable_candidate(const Facts *facts, const char *path)
{
    autofree char *real = file_real_path(path);
    EACH(candidate, &facts->candidates)
        if (candidate->zone == ZONE_WRITABLE && text_equal(candidate->path.real, real))
            return true;
    return false;
}

/* "PATH=NAME": a link inside to the first of this feature's own paths with that name. */
static void add_link(const Surveyor *surveyor, const Entry *entry)
{
    autofree char *written = assignment_name(entry->value);
    autofree char *path = environment_expand(entry, written, surveyor->survey->environment);
    EACH(candidate, &surveyor->facts->candidates) {
        ResolvedPath *target = &candidate->path;
        if (path != NULL && candidate->origin.source == entry->origin.source &&
            candidate->zone == ZONE_READ_ONLY && target->file_id.kind != KIND_MISSING &&
            text_equal(path_name(target->given), entry->value + strlen(written) + 1)) {
            links_add(&target->links, &(Link){.path = path, .target = target->real});
            return;
        }
    }
}

static bool add_entry(const Surveyor *surveyor, const Entry *entry, const Meaning *meaning,
                      Error *error)
{
    const Survey *survey = surveyor->survey;
    const bool granted = meaning->purpose == PURPOSE_GRANT || meaning->purpose == PURPOSE_WORKSPACE;
    Candidate pattern = {
        .zone = meaning->zone, .purpose = meaning->purpose, .origin = entry->origin};
    pattern.is_record = entry->key == KEY_TRUST_RECORDS;
    const bool demoted = survey->read_only_mode && granted && meaning->zone == ZONE_WRITABLE &&
                         config_agent_of(survey->config, entry->origin) == NULL;
    if (demoted)
        pattern.zone = ZONE_READ_ONLY;
    if (entry->origin.layer == LAYER_BUILT_IN) {
        pattern.need = granted ? NEED_IF_HIDDEN : NEED_OPTIONAL;
        pattern.purpose = meaning->purpose == PURPOSE_BLOCK ? PURPOSE_SECRET : meaning->purpose;
    }
    if (layer_is_preset(entry->origin.layer)) {
        add_preset_entry(surveyor, entry, pattern);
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
    autofree char *path = entry_path(survey->machine, entry, folder, error);
    if (path != NULL && !(demoted && has_writable_candidate(surveyor->facts, path)))
        add_one(surveyor, path, pattern);
    return path != NULL;
}

static bool add_all(const Surveyor *surveyor, Error *error)
{
    const Config *config = surveyor->survey->config;
    const Entry *workspace = config_last(config, KEY_WORKING_DIRECTORY);
    EACH(entry, config)
        for (const Meaning *meaning = meanings; meaning < meanings + COUNT(meanings); meaning++)
            if (meaning->key == entry->key &&
                (entry->key != KEY_WORKING_DIRECTORY || entry == workspace) &&
                !add_entry(surveyor, entry, meaning, error))
                return false;
    EACH(entry, config)
        if (entry->key == KEY_LINKS)
            add_link(surveyor, entry);
    return true;
}

bool survey_entries(const Survey *survey, Facts *facts, Error *error)
{
    Surveyor surveyor = {.survey = survey, .facts = facts};
    list_extend(&surveyor.path_variables, &survey->machine->path_variables);
    surveyor.zdotdir_source = survey_startup_files(survey, facts, &surveyor.path_variables);
    const bool complete = add_all(&surveyor, error);
    list_free(&surveyor.path_variables);
    free(surveyor.zdotdir_source);
    return complete;
}
