#include "wrapper/policy/state.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/machine/transcripts.h"
#include "wrapper/policy/state_folders.h"
#include "wrapper/scope/state.h"

enum {
    MAX_UNKNOWN = 1000 /* each takes a mount */
};

typedef struct {
    const Survey *survey;
    Facts *facts;
    const StateFolder *folder;
    const char *real; /* the folder's path */
    List data;        /* patterns */
    List listed;      /* the names that have their rules */
    size_t unknown;
} StateSurvey;

/* A start has created each listed name by now. For a report, it counts as the `kind` it will be. */
static Candidate *add_name(const StateSurvey *state, const char *name, Zone zone, Purpose purpose,
                           FileKind kind)
{
    autofree char *path = path_join(state->folder->path, name);
    autofree char *real = path_join(state->real, name);
    Candidate *candidate = candidates_add(
        state->facts, path,
        (Candidate){.zone = zone, .purpose = purpose, .origin = state->folder->origin});
    if (candidate->path.error == ENOENT && text_equal(candidate->path.real, real))
        candidate->path.file_id = (FileId){kind, .to_create = kind == KIND_FOLDER};
    return candidate;
}

/* Whether the name is of this kind, or missing, and is no link. */
static bool is_plain(const StateSurvey *state, const char *name, FileKind kind)
{
    autofree char *path = path_join(state->real, name);
    autoresolved resolved = resolve_path(path);
    return resolved.links.count == 0 && (resolved.file_id.kind == kind || resolved.error == ENOENT);
}

/* The part of the future scope that says which folders are its projects. */
static Scope project_scope(const StateSurvey *state)
{
    autoresolved folder = resolve_path(state->survey->folder);
    Scope scope = {.folder = xstrdup(folder.real),
                   .workspace = xstrdup(state->survey->workspace ? folder.real : NULL)};
    EACH(candidate, &state->facts->candidates)
        if (!layer_is_preset(candidate->origin.layer))
            scope_add_rule(&scope,
                           &(Rule){candidate->path.real, candidate->zone, candidate->purpose,
                                   candidate->origin, .file_id = candidate->path.file_id});
    return scope;
}

/*
 * Without mounts, a folder that the agent has yet to create can be granted only by the start of its
 * name. The other projects that such a grant would include are hidden one by one.
 */
static void add_transcripts(const StateSurvey *state, const char *name, const char *naming)
{
    const bool by_name = state->survey->backend->by_name;
    autoscope projects = project_scope(state);
    autofree char *path = path_join(state->real, name);
    autofree char *start = naming_encode(naming, projects.folder);
    autolist own = transcripts_select(&projects, naming, path);
    if (start != NULL)
        list_add_new(&own, start);
    if (!by_name || start != NULL)
        add_name(state, name, by_name ? ZONE_INVISIBLE : ZONE_PRIVATE, PURPOSE_TRANSCRIPTS,
                 KIND_FOLDER)
            ->naming = naming;

    EACH(entry, &own) {
        autofree char *inner = path_join(name, *entry);
        if (!is_plain(state, inner, KIND_FOLDER))
            continue;
        add_name(state, inner, ZONE_WRITABLE, PURPOSE_TRANSCRIPTS, KIND_FOLDER)->naming =
            text_equal(*entry, start) ? naming : NULL;
        /* A rewritten marker would give the folder to another project. */
        autofree char *marker = start ? NULL : path_join(inner, naming_marker(naming));
        if (marker != NULL)
            add_name(state, marker, ZONE_PROTECTED, PURPOSE_TRANSCRIPTS, KIND_FILE);
    }
    autolist all = by_name ? folder_list(path, DT_DIR) : (List){0};
    EACH(entry, &all) {
        autofree char *inner = path_join(name, *entry);
        if (!list_has(&own, *entry) && naming_may_be_within(naming, *entry, projects.folder))
            add_name(state, inner, ZONE_INVISIBLE, PURPOSE_TRANSCRIPTS, KIND_MISSING);
    }
}

static void watch_settings(const StateSurvey *state, const char *name)
{
    AUTO(watch_free) Watch watch = {path_join(state->real, name), .kind = WATCH_SETTINGS};
    EACH(entry, &state->folder->names) {
        autofree char *file = state_entry_name(entry);
        if (entry->key != KEY_STATE_HARMLESS_KEYS || !text_equal(file, name))
            continue;
        watch.kind = WATCH_ALL_SETTINGS;
        list_add(&watch.harmless, entry->value + strlen(name) + 1);
    }
    watches_add_copy(&state->facts->watches, &watch);
}

/* Settings that are a link into dotfiles can be read, and written only if those are granted. */
static void protect_linked_settings(const StateSurvey *state, const char *name)
{
    autofree char *path = path_join(state->real, name);
    autoresolved target = resolve_path(path);
    EACH(candidate, &state->facts->candidates)
        if (candidate->zone == ZONE_WRITABLE && path_within(target.real, candidate->path.real))
            return;
    add_name(state, name, ZONE_PROTECTED, PURPOSE_RUNS_OUTSIDE, KIND_FILE);
}

static void add_listed(StateSurvey *state, const Entry *entry)
{
    autofree char *name = state_entry_name(entry);
    if (entry->key == KEY_STATE_PRIVATE || entry->key == KEY_STATE_PROTECTED) {
        const bool is_scratch = entry->key == KEY_STATE_PRIVATE;
        const FileKind kind = text_ends(entry->value, "/") ? KIND_FOLDER : KIND_FILE;
        const bool is_private =
            is_scratch && !state->survey->backend->by_name && is_plain(state, name, kind);
        add_name(state, name, is_private ? ZONE_PRIVATE : ZONE_PROTECTED,
                 is_scratch ? PURPOSE_SCRATCH : PURPOSE_RUNS_OUTSIDE, kind);
        list_add(&state->listed, name);
        return;
    }
    if (entry->key == KEY_STATE_SETTINGS) {
        watch_settings(state, name);
        protect_linked_settings(state, name);
    }
    if (entry->key == KEY_STATE_BY_PROJECT && is_plain(state, name, KIND_FOLDER))
        add_transcripts(state, name, intern(entry->value + strlen(name) + 1));
    if (entry->key != KEY_STATE_HARMLESS_KEYS)
        list_add(&state->data, name);
}

/* `inner` is a relative folder, or "" for the state folder itself. */
static bool protect_unknown(StateSurvey *state, const char *inner, Error *error)
{
    autofree char *folder = path_join(state->real, inner);
    if (access(folder, R_OK | X_OK) != 0 && errno == EACCES)
        return fail(error, _("cannot protect %s: %s"), folder, translate_errno(EACCES));
    autolist entries = folder_list(folder, DT_UNKNOWN);
    EACH(entry, &entries) {
        autofree char *name = *inner ? path_join(inner, *entry) : xstrdup(*entry);
        const StateName kind = state_classify(&state->data, name);
        if (kind == STATE_DATA || list_has(&state->listed, name))
            continue;
        if (kind == STATE_ABOVE_DATA && is_plain(state, name, KIND_FOLDER)) {
            if (!protect_unknown(state, name, error))
                return false;
            continue;
        }
        if (++state->unknown > MAX_UNKNOWN)
            return fail(error, _("cannot protect %s: it has more than %d unknown entries"),
                        state->real, MAX_UNKNOWN);
        /* A socket can be used through a read-only mount. */
        Candidate *added = add_name(state, name, ZONE_PROTECTED, PURPOSE_STATE, KIND_MISSING);
        if (added->path.file_id.kind == KIND_SPECIAL &&
            text_equal(path_name(added->path.real), *entry))
            added->zone = ZONE_BLOCKED;
    }
    return true;
}

/* Of several grants of one path, the last decides. */
static Candidate *grant_of(Facts *facts, const char *real)
{
    Candidate *found = NULL;
    EACH(candidate, &facts->candidates)
        if (candidate_is_grant(candidate) && text_equal(candidate->path.real, real))
            found = candidate;
    return found;
}

static bool is_created_at_start(const Survey *survey, const StateFolder *folder)
{
    const char *command = config_agent_of(survey->config, folder->origin);
    autofree char *program = command ? machine_find_program(survey->machine, command) : NULL;
    return command == NULL || program != NULL;
}

static bool survey_folder(const Survey *survey, Facts *facts, const StateFolder *folder,
                          Error *error)
{
    autoresolved resolved = resolve_path(folder->path);
    Candidate *grant = grant_of(facts, resolved.real);
    if (grant == NULL || grant->zone != ZONE_WRITABLE ||
        path_within(survey->machine->real_home, resolved.real))
        return true;
    if (grant->path.error == ENOENT && is_created_at_start(survey, folder))
        candidate_mark_to_create(grant);

    const bool exists = grant->path.file_id.kind == KIND_FOLDER;
    StateSurvey state = {survey, facts, folder, .real = resolved.real};
    EACH(entry, &folder->names)
        if (exists)
            add_listed(&state, entry);
    const bool complete = protect_unknown(&state, "", error);
    watches_add_copy(&facts->watches, &(Watch){resolved.real, WATCH_STATE, .harmless = state.data});
    list_free(&state.data);
    list_free(&state.listed);
    return complete;
}

/* A link in a protected folder often leads into a project, such as to a skill in one's dotfiles. */
static void protect_link_targets(Facts *facts)
{
    const size_t count = facts->candidates.count;
    for (size_t i = 0; i < count; i++) {
        const Candidate folder = facts->candidates.items[i];
        if (folder.zone == ZONE_PROTECTED && folder.purpose == PURPOSE_RUNS_OUTSIDE &&
            folder.path.file_id.kind == KIND_FOLDER)
            candidates_add_link_targets(facts, folder.path.real, folder, 0);
    }
}

bool survey_state(const Survey *survey, Facts *facts, Error *error)
{
    AUTO(state_folders_free)
    StateFolders folders = state_folders_find(survey->machine, survey->config, survey->workspace);
    EACH(folder, &folders)
        if (!survey_folder(survey, facts, folder, error))
            return false;
    protect_link_targets(facts);
    return true;
}
