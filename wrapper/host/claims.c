#include "wrapper/host/claims.h"

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "wrapper/host/place.h"

enum {
    MOST_LINKS_IN_A_FOLDER = 256
};

Claim *claim_path(Facts *facts, const char *path, Claim pattern)
{
    pattern.place = place_locate(path);
    pattern.derived_from = xstrdup(pattern.derived_from);
    PUSH(&facts->claims, pattern);
    return &facts->claims.items[facts->claims.count - 1];
}

void claim_unexamined(Claim *claim, int error)
{
    claim->place.identity.kind = KIND_UNKNOWN;
    claim->place.error = error;
}

void claim_again_under(Facts *facts, const char *from, const char *to)
{
    const size_t count = facts->claims.count;
    for (size_t i = 0; i < count; i++) {
        const Claim claim = facts->claims.items[i];
        if (!zone_restricts(claim.zone) || !path_below(claim.place.real, from) ||
            (path_below(to, from) && path_within(claim.place.real, to)))
            continue;
        autofree char *path = path_join(to, path_rest(claim.place.real, from));
        if (access(path, F_OK) == 0)
            claim_path(facts, path, claim);
    }
}

static bool is_program(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

void claim_link_targets(Facts *facts, const char *folder, Claim pattern, int depth)
{
    autolist links = folder_list(folder, DT_LNK);
    for (size_t i = 0; i < links.count && i < MOST_LINKS_IN_A_FOLDER; i++) {
        autofree char *path = path_join(folder, links.items[i]);
        if (pattern.purpose != PURPOSE_PROGRAM || is_program(path))
            claim_path(facts, path, pattern);
    }
    if (depth == 0)
        return;
    autolist folders = folder_list(folder, DT_DIR);
    EACH(name, &folders) {
        autofree char *path = path_join(folder, *name);
        claim_link_targets(facts, path, pattern, depth - 1);
    }
}

void claim_program_folder(const Host *host, Facts *facts, const char *path, Claim pattern)
{
    const Place *place = &claim_path(facts, path, pattern)->place;
    pattern.need = NEED_IF_HIDDEN;
    if (place->identity.kind == KIND_FOLDER && path_below(place->real, host->real_home))
        claim_link_targets(facts, path, pattern, 0);
}
