/* The paths of the sandbox itself, and of scopeshelf. */
#include <errno.h>

#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/merge.h"
#include "wrapper/host/claims.h"

/* A path that exists only inside, whatever the machine has there. */
static void claim_inside(Facts *facts, const char *path, Zone zone, Purpose purpose)
{
    const Place place = {.given = xstrdup(path), .real = xstrdup(path)};
    PUSH(&facts->claims, (Claim){.place = place, .zone = zone, .purpose = purpose});
}

/* A folder that storage_create() will make if it is missing. */
static void claim_own(Facts *facts, const char *path, Zone zone, Purpose purpose)
{
    Claim *claim = claim_path(facts, path, (Claim){.zone = zone, .purpose = purpose});
    if (claim->place.error == ENOENT)
        claim->place.identity.kind = KIND_FOLDER;
}

/* Where they are now, and where a start without the XDG variables would look. */
static void claim_own_folders(const Host *host, Facts *facts)
{
    autolist folders = {0};
    for (const char *const *name = host_own_places; *name != NULL; name++) {
        autofree char *current = path_join(list_value(&host->places, *name), "scopeshelf");
        autofree char *usual = path_join(list_value(&host->defaults, *name), "scopeshelf");
        list_add_new(&folders, current);
        list_add_new(&folders, usual);
    }
    EACH(folder, &folders)
        claim_own(facts, *folder, ZONE_BLOCKED, PURPOSE_OWN);

    /* A launcher may be a link into a dotfiles folder that some sandbox is granted. */
    const Claim pattern = {.zone = ZONE_BLOCKED, .purpose = PURPOSE_OWN};
    claim_link_targets(facts, host->config_folder, pattern, 1);
    claim_path(facts, MANAGED_FOLDER, pattern);
}

/* The file, and the links by which the user starts it. */
static void claim_binary(const Host *host, Facts *facts)
{
    const Claim pattern = {.zone = ZONE_PROTECTED, .purpose = PURPOSE_BINARY};
    claim_path(facts, host->binary, pattern);
    autofree char *on_path = host_search(host, "scopeshelf");

    if (on_path != NULL && !text_equal(on_path, host->binary))
        claim_path(facts, on_path, pattern);
    for (const char *const *place = host_usual_links; *place != NULL; place++) {
        autofree char *link = host_find_program(*place, NULL, host->home);
        if (link != NULL && !text_equal(link, on_path))
            claim_path(facts, link, pattern);
    }
}

void claim_machinery(const Survey *survey, Facts *facts)
{
    claim_inside(facts, survey->site->session, ZONE_READ_ONLY, PURPOSE_SESSION);
    claim_inside(facts, survey->site->runtime, ZONE_PRIVATE, PURPOSE_TEMP);
    EACH(folder, &survey->site->kernel_folders)
        claim_inside(facts, *folder, ZONE_PRIVATE, PURPOSE_KERNEL);
    EACH(socket, &survey->site->exposed_sockets)
        claim_path(facts, *socket, (Claim){.zone = ZONE_BLOCKED, .purpose = PURPOSE_SOCKET});

    claim_own_folders(survey->host, facts);
    claim_binary(survey->host, facts);
    /* Without mounts, the program runs inside from where it is. */
    if (survey->site->by_name)
        claim_path(
            facts, survey->host->binary,
            (Claim){.zone = ZONE_READ_ONLY, .purpose = PURPOSE_PROGRAM, .need = NEED_IF_HIDDEN});
    const char *const stored[] = {survey->storage->history, survey->storage->cache};
    for (size_t i = 0; i < COUNT(stored); i++) {
        claim_own(facts, stored[i], ZONE_WRITABLE, PURPOSE_STORAGE);
        claim_own(facts, stored[i], ZONE_UNBLOCKED, PURPOSE_STORAGE);
    }
}
