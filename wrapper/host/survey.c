#include "wrapper/host/survey.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/claims.h"
#include "wrapper/host/git.h"
#include "wrapper/host/place.h"
#include "wrapper/scope/environment.h"

/* A relative path counts in every project. It keeps its spelling, since a link in it may change. */
static void watch_entry(const Survey *survey, const Entry *entry, const List *projects,
                        Facts *facts)
{
    const WatchKind kind = entry->key == KEY_WATCHED_FILES ? WATCH_FILE : WATCH_SETTINGS;
    autofree char *path = environment_expand(entry, entry->value, &survey->host->places);
    if (path != NULL && *path == '/') {
        autoplace place = place_locate(path);
        watches_add(&facts->watches, place.real, kind);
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

static void claim_git(const Survey *survey, Facts *facts)
{
    autolist roots = {0};
    EACH(claim, &facts->claims) {
        if (claim->zone == ZONE_WRITABLE && claim->place.identity.kind == KIND_FOLDER)
            list_add_new(&roots, claim->place.real);
        if (claim->zone == ZONE_WRITABLE && claim->within != NULL)
            list_add_new(&roots, claim->within);
    }
    git_claim_identity(survey, facts);
    autofree char *workspace = survey->workspace ? file_real_path(survey->workspace) : NULL;
    if (workspace != NULL)
        git_claim_relatives(survey, facts, workspace);
    EACH(root, &roots)
        git_protect_repository(survey, facts, *root);
    watch_projects(survey, &roots, workspace, facts);
}

/* The shell, and the folders on PATH that are plainly there to hold programs. */
static void claim_programs(const Survey *survey, Facts *facts)
{
    const Claim pattern = {
        .zone = ZONE_READ_ONLY, .purpose = PURPOSE_PROGRAM, .need = NEED_IF_HIDDEN};
    claim_path(facts, survey->shell, pattern);
    const char *search_path = list_value(survey->environment, "PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");
    EACH(folder, &folders) {
        autofree char *path = path_clean(*folder);
        const char *name = path_name(path);
        if (**folder == '/' &&
            (text_equal(name, "bin") || text_equal(name, "sbin") || text_equal(name, "shims")))
            claim_program_folder(survey->host, facts, *folder, pattern);
    }
}

static void add_exposures(const Ledger *ledger, const char *path, Facts *facts)
{
    EACH(known, &facts->exposures)
        if (text_equal(known->path, path))
            return;
    PUSH(&facts->exposures, (Exposure){xstrdup(path), ledger_exposing(ledger, path)});
}

static void find_lock_file(const char *file, Facts *facts)
{
    autofree char *path = xasprintf("%s.lock", file);
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISDIR(status.st_mode) && status.st_size > 0)
        list_add(&facts->lock_files, path);
}

bool survey_run(const Survey *survey, Facts *facts, Error *error)
{
    claim_path(facts, "/", (Claim){.zone = ZONE_READ_ONLY, .purpose = PURPOSE_SYSTEM});
    if (survey->site->shared_temp != NULL)
        claim_path(facts, survey->site->shared_temp,
                   (Claim){.zone = ZONE_WRITABLE, .purpose = PURPOSE_TEMP});
    claim_homes(survey->host, facts);
    if (!claim_entries(survey, facts, error))
        return false;
    claim_git(survey, facts);
    claim_programs(survey, facts);
    claim_machinery(survey, facts);
    EACH(home, &facts->homes)
        if (!text_equal(*home, survey->host->real_home))
            claim_again_under(facts, survey->host->real_home, *home);

    EACH(claim, &facts->claims) {
        EACH(link, &claim->place.links)
            add_exposures(survey->ledger, link->path, facts);
        if (survey->site->by_name && claim->zone == ZONE_WRITABLE &&
            claim->place.identity.kind == KIND_FILE)
            find_lock_file(claim->place.real, facts);
        if (claim->derived_from != NULL)
            add_exposures(survey->ledger, claim->derived_from, facts);
    }
    return true;
}
