#include "wrapper/policy/own_paths.h"

#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/merge.h"
#include "wrapper/git/copy.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/store/private_data.h"
#include "wrapper/store/taint_file.h"

/* A path that exists only inside, whatever the machine has there. */
static void add_inside(Facts *facts, const char *path, Zone zone, Purpose purpose)
{
    const ResolvedPath place = {.given = xstrdup(path), .real = xstrdup(path)};
    PUSH(&facts->candidates, (Candidate){.path = place, .zone = zone, .purpose = purpose});
}

/* A folder that storage_create() will make if it is missing. */
static void add_own(Facts *facts, const char *path, Zone zone, Purpose purpose)
{
    Candidate *candidate =
        candidates_add(facts, path, (Candidate){.zone = zone, .purpose = purpose});
    if (candidate->path.error == ENOENT)
        candidate_mark_to_create(candidate);
}

/* Blocks them where they are now, and where a start without the XDG variables would look. */
static void add_own_folders(const Machine *machine, Facts *facts)
{
    autolist folders = {0};
    for (const char *const *name = own_folder_variables; *name != NULL; name++) {
        autofree char *current =
            path_join(list_value(&machine->path_variables, *name), "scopeshelf");
        autofree char *usual = path_join(list_value(&machine->default_paths, *name), "scopeshelf");
        list_add_new(&folders, current);
        list_add_new(&folders, usual);
    }
    EACH(folder, &folders)
        add_own(facts, *folder, ZONE_BLOCKED, PURPOSE_OWN);

    /* A launcher may be a link into a dotfiles folder that some sandbox is granted. */
    const Candidate pattern = {.zone = ZONE_BLOCKED, .purpose = PURPOSE_OWN};
    candidates_add_link_targets(facts, machine->config_folder, pattern, 1);
    candidates_add(facts, MANAGED_FOLDER, pattern);
}

/* Protects the program, and the links by which the user starts it. */
static void add_binary(const Machine *machine, Facts *facts)
{
    const Candidate pattern = {.zone = ZONE_PROTECTED, .purpose = PURPOSE_BINARY};
    candidates_add(facts, machine->binary, pattern);
    autofree char *on_path = machine_find_program(machine, "scopeshelf");

    if (on_path != NULL && !text_equal(on_path, machine->binary))
        candidates_add(facts, on_path, pattern);
    for (const char *const *place = usual_binary_links; *place != NULL; place++) {
        autofree char *link = find_program(*place, NULL, machine->home);
        if (link != NULL && !text_equal(link, on_path))
            candidates_add(facts, link, pattern);
    }
}

/* Also without a repository, since one may be granted later. Mounts put the hooks in place. */
static void add_git_copies(const Survey *survey, const Storage *storage, Facts *facts)
{
    const char *const parts[] = {GIT_STORE_CONFIG, GIT_STORE_HOOKS};
    for (size_t i = 0; i < (survey->backend->by_name ? COUNT(parts) : 1); i++) {
        autofree char *path = path_join(storage->git, parts[i]);
        add_own(facts, path, ZONE_WRITABLE, PURPOSE_STORAGE);
        add_own(facts, path, ZONE_UNBLOCKED, PURPOSE_STORAGE);
    }
}

void survey_own_paths(const Survey *survey, const Storage *storage, Facts *facts)
{
    add_inside(facts, survey->backend->session, ZONE_READ_ONLY, PURPOSE_SESSION);
    add_inside(facts, survey->backend->runtime, ZONE_PRIVATE, PURPOSE_TEMP);
    EACH(folder, &survey->backend->more_temp)
        add_inside(facts, *folder, ZONE_PRIVATE, PURPOSE_TEMP);
    EACH(folder, &survey->backend->kernel_folders)
        add_inside(facts, *folder, ZONE_PRIVATE, PURPOSE_KERNEL);
    EACH(socket, &survey->backend->exposed_sockets)
        candidates_add(facts, *socket,
                       (Candidate){.zone = ZONE_BLOCKED, .purpose = PURPOSE_SOCKET});

    add_own_folders(survey->machine, facts);
    add_binary(survey->machine, facts);
    if (!survey->read_only_mode)
        add_git_copies(survey, storage, facts);
    /* Without mounts, the program runs inside from where it is. */
    if (survey->backend->by_name)
        candidates_add(facts, survey->machine->binary,
                       (Candidate){.zone = ZONE_READ_ONLY,
                                   .purpose = PURPOSE_PROGRAM,
                                   .need = NEED_IF_HIDDEN});
    autofree char *journal = path_join(survey->machine->state_folder, TAINT_JOURNAL);
    const char *const restored[] = {storage->socket, journal};
    for (size_t i = 0; i < COUNT(restored); i++) {
        autoresolved resolved = resolve_path(restored[i]);
        watches_add(&facts->watches, resolved.real, WATCH_OWN_FILE);
    }

    autoresolved store = resolve_path(storage->private_data);
    facts->private_store = intern(store.real);
    facts->can_overlay = private_data_can_overlay(store.real);
    /* Without mounts, the private folders are used where they are. */
    autofree char *folders = survey->backend->by_name ? path_join(store.real, "folders") : NULL;
    const char *const stored[] = {storage->history, storage->cache, folders};
    for (size_t i = 0; i < COUNT(stored) && stored[i] != NULL; i++) {
        add_own(facts, stored[i], ZONE_WRITABLE, PURPOSE_STORAGE);
        add_own(facts, stored[i], ZONE_UNBLOCKED, PURPOSE_STORAGE);
    }
}
