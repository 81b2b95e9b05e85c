#include "wrapper/machine/drives.h"

#include "base/text.h"

/* By WSL's version, the word is the type, the source, or an option of 9p. */
static bool is_drive(const List *mount)
{
    for (size_t i = MOUNTINFO_OPTIONS + 1; i < mount->count; i++)
        if (text_starts(mount->items[i], "drvfs") || strstr(mount->items[i], "aname=drvfs") != NULL)
            return true;
    return false;
}

void drives_hide(const MountInfo *mounts, Facts *facts)
{
    EACH(mount, mounts)
        if (is_drive(mount))
            candidates_add(facts, mount->items[MOUNTINFO_POINT],
                           (Candidate){.zone = ZONE_INVISIBLE, .purpose = PURPOSE_SHARED});
}
