/* Nothing that a sandbox could have written may widen a later start. */
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/builder.h"

/* Steering within a folder does no harm if the user named the path, or grants that folder again. */
static bool escapes(const Builder *builder, const Claim *claim, const char *folder)
{
    return !path_within(claim->place.real, folder) ||
           (claim->need != NEED_REQUIRED && !list_has(&builder->writable, folder));
}

static bool was_exposed(const Builder *builder, const Claim *claim, const char *path,
                        bool only_outwards)
{
    EACH(exposure, &builder->facts->exposures)
        if (text_equal(exposure->path, path))
            EACH(folder, &exposure->folders)
                if (!only_outwards || escapes(builder, claim, *folder))
                    return true;
    return false;
}

const char *steered_by(const Builder *builder, const Claim *claim, bool only_outwards)
{
    if (claim->derived_from != NULL &&
        was_exposed(builder, claim, claim->derived_from, only_outwards))
        return claim->derived_from;
    EACH(link, &claim->place.links) {
        if (was_exposed(builder, claim, link->path, only_outwards))
            return link->path;
        EACH(folder, &builder->writable)
            if (path_within(link->path, *folder) &&
                !(only_outwards && path_within(claim->place.real, *folder)))
                return link->path;
    }
    return NULL;
}
