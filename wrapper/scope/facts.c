#include "wrapper/scope/facts.h"

#include "base/path.h"

bool candidate_is_grant(const Candidate *candidate)
{
    const bool fixed = candidate->purpose == PURPOSE_SYSTEM ||
                       candidate->purpose == PURPOSE_SESSION ||
                       candidate->purpose == PURPOSE_STORAGE || candidate->purpose == PURPOSE_TEMP;
    return (candidate->zone == ZONE_WRITABLE || candidate->zone == ZONE_READ_ONLY) && !fixed;
}

bool resolved_path_crosses(const ResolvedPath *resolved, const char *top)
{
    EACH(link, &resolved->links)
        if (path_within(link->path, top))
            return true;
    return path_within(resolved->real, top);
}

void resolved_path_free(ResolvedPath *resolved)
{
    free(resolved->given);
    free(resolved->real);
    links_free(&resolved->links);
    *resolved = (ResolvedPath){0};
}

void facts_free(Facts *facts)
{
    EACH(candidate, &facts->candidates) {
        resolved_path_free(&candidate->path);
        free(candidate->derived_from);
    }
    free(facts->candidates.items);
    watches_free(&facts->watches);
    list_free(&facts->command_keys);
    list_free(&facts->homes);
    list_free(&facts->lock_files);
    list_free(&facts->distrusted);
    EACH(taint, &facts->taints) {
        free(taint->path);
        list_free(&taint->folders);
    }
    free(facts->taints.items);
    EACH(resolved, &facts->loaded)
        resolved_path_free(resolved);
    free(facts->loaded.items);
}
