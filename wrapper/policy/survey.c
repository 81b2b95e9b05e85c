#include "wrapper/policy/survey.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/git/repository.h"
#include "wrapper/machine/homes.h"
#include "wrapper/machine/linked_files.h"
#include "wrapper/machine/matches.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/own_paths.h"
#include "wrapper/policy/settings.h"
#include "wrapper/policy/state.h"
#include "wrapper/scope/environment.h"

/* A relative path is watched in every project. It is not resolved, as a link in it may change. */
static void watch_entry(const Survey *survey, const Entry *entry, const List *projects,
                        Facts *facts)
{
    const WatchKind kind = entry->key == KEY_WATCHED_FILES ? WATCH_FILE : WATCH_SETTINGS;
    autofree char *path = environment_expand(entry, entry->value, &survey->machine->path_variables);
    if (path != NULL && *path == '/') {
        autoresolved resolved = resolve_path(path);
        watches_add(&facts->watches, resolved.real, kind);
        return;
    }
    EACH(project, projects) {
        autofree char *joined = path ? path_join(*project, path) : NULL;
        if (joined != NULL)
            watches_add(&facts->watches, joined, kind);
    }
}

static void watch_projects(const Survey *survey, const List *roots, const char *workspace,
                           Facts *facts)
{
    autolist projects = {0};
    EACH(root, roots) {
        autofree char *dot_git = path_join(*root, ".git");
        if (!text_equal(*root, workspace) && access(dot_git, F_OK) != 0)
            continue;
        list_add(&projects, *root);
        watches_add(&facts->watches, *root, WATCH_REPOSITORY);
    }
    EACH(entry, survey->config) {
        if (entry->key == KEY_WATCHED_FILES || entry->key == KEY_WATCHED_SETTINGS)
            watch_entry(survey, entry, &projects, facts);
        if (entry->key == KEY_WATCHED_KEYS)
            list_add(&facts->command_keys, entry->value);
    }
}

static void survey_git(const Survey *survey, Facts *facts)
{
    autolist roots = {0};
    EACH(candidate, &facts->candidates) {
        if (candidate->zone == ZONE_WRITABLE && candidate->path.file_id.kind == KIND_FOLDER &&
            candidate->purpose != PURPOSE_TRANSCRIPTS)
            list_add_new(&roots, candidate->path.real);
        if (candidate->zone == ZONE_WRITABLE && candidate->within != NULL)
            list_add_new(&roots, candidate->within);
    }
    git_survey_enclosing(survey, facts, &roots);
    git_survey(survey, facts, &roots);
    watch_projects(survey, &roots, survey->real_workspace, facts);
}

/* Grants the shell, and the folders on PATH whose names show that they hold programs. */
static void survey_programs(const Survey *survey, Facts *facts)
{
    const Candidate pattern = {
        .zone = ZONE_READ_ONLY, .purpose = PURPOSE_PROGRAM, .need = NEED_IF_HIDDEN};
    candidates_add(facts, survey->shell, pattern);
    const char *search_path = list_value(survey->environment, "PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");
    EACH(folder, &folders) {
        autofree char *path = path_clean(*folder);
        const char *name = path_name(path);
        if (**folder == '/' &&
            (text_equal(name, "bin") || text_equal(name, "sbin") || text_equal(name, "shims")))
            candidates_add_program_folder(survey->machine, facts, *folder, pattern);
    }
}

static void add_taint(const TaintLog *taint_log, const char *path, Facts *facts)
{
    EACH(known, &facts->taints)
        if (text_equal(known->path, path))
            return;
    PUSH(&facts->taints, (Taint){xstrdup(path), taint_sources(taint_log, path)});
}

static void find_lock_file(const char *file, Facts *facts)
{
    autofree char *path = xasprintf("%s.lock", file);
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode) && status.st_size > 0)
        list_add(&facts->lock_files, path);
}

bool survey_run(const Survey *survey, const Storage *storage, const TaintLog *taint_log,
                Facts *facts, Error *error)
{
    candidates_add(facts, "/", (Candidate){.zone = ZONE_READ_ONLY, .purpose = PURPOSE_SYSTEM});
    if (survey->backend->shared_temp != NULL)
        candidates_add(facts, survey->backend->shared_temp,
                       (Candidate){.zone = ZONE_WRITABLE, .purpose = PURPOSE_TEMP});
    survey_homes(survey->machine, facts);
    if (!survey_entries(survey, facts, error) || !survey_state(survey, facts, error) ||
        !survey_matches(survey->patterns, facts, error))
        return false;
    survey_linked_files(survey, facts);
    survey_settings(survey, facts);
    survey_git(survey, facts);
    survey_programs(survey, facts);
    survey_own_paths(survey, storage, facts);
    EACH(home, &facts->homes)
        if (!text_equal(*home, survey->machine->real_home))
            candidates_repeat_under(facts, survey->machine->real_home, *home);

    EACH(candidate, &facts->candidates) {
        EACH(link, &candidate->path.links)
            add_taint(taint_log, link->path, facts);
        if (survey->backend->by_name && candidate->zone == ZONE_WRITABLE &&
            candidate->path.file_id.kind == KIND_FILE)
            find_lock_file(candidate->path.real, facts);
        if (candidate->derived_from != NULL)
            add_taint(taint_log, candidate->derived_from, facts);
        if (candidate->first_derived_from != NULL)
            add_taint(taint_log, candidate->first_derived_from, facts);
    }
    return true;
}
