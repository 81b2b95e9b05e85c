#include "wrapper/undo/take.h"

#include <sys/statvfs.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/undo/prune.h"
#include "wrapper/undo/scan.h"

enum {
    ROOM_FOR_A_LOOK = 16 << 20 /* even on a disk that is fuller than undo.minFree allows */
};

static uint64_t less(uint64_t a, uint64_t b)
{
    return a - MIN(a, b);
}

static uint64_t room_on_disk(const Store *store)
{
    struct statvfs disk;
    return fstatvfs(store->folder, &disk) == 0
               ? less((uint64_t)disk.f_bavail * disk.f_frsize, store->state.limits.min_free)
               : 0;
}

static uint64_t room(const Store *store)
{
    return MIN(less(store->state.limits.max_size, store->state.used), room_on_disk(store));
}

static bool walk(Store *store, Scan *scan, Node *root)
{
    store->objects.added = 0;
    const bool succeeded = scan_workspace(scan, store->workspace, &store->state.cache, root);
    store->state.used += scan->only_measures ? 0 : store->objects.added;
    return succeeded;
}

/* Old checkpoints are given up only for one that may then fit. Sets errno. */
static bool make_room(Store *store, Scan scan)
{
    scan.only_measures = true;
    if (!walk(store, &scan, &(Node){0}))
        return false;
    const uint64_t needed = store->objects.added;
    const uint64_t possible =
        MIN(store->state.limits.max_size, store->state.used + room_on_disk(store));
    if (needed > room(store) && needed <= possible)
        prune_store(store, (possible - needed) / 4 * 3);
    errno = needed > room_on_disk(store) ? ENOSPC : EDQUOT;
    return needed <= room(store);
}

/* Measuring first takes a second walk, so that is left out while there has been room. */
static bool walk_within_limits(Store *store, Scan *scan, Node *root)
{
    bool measures = store->state.cache.kind == NODE_ABSENT || store->state.is_tight;
    for (;; measures = true) {
        if (measures && !make_room(store, *scan))
            return false;
        scan->room = room(store);
        if (walk(store, scan, root))
            return true;
        const int cause = errno;
        if (cause != ECANCELED)
            prune_store(store, UINT64_MAX);
        errno = cause;
        if (measures || (cause != EDQUOT && cause != ENOSPC))
            return false;
    }
}

/* The user is about to go back, so no checkpoint is given up for this walk. */
static bool walk_beyond_limits(Store *store, Scan *scan, Node *root)
{
    scan->room = scan->forces ? UINT64_MAX : MAX(room_on_disk(store), ROOM_FOR_A_LOOK);
    if (store->state.used > store->state.limits.max_size)
        prune_store(store, UINT64_MAX);
    if (walk(store, scan, root))
        return true;
    const int cause = errno == EDQUOT ? ENOSPC : errno;
    prune_store(store, UINT64_MAX);
    errno = cause;
    return false;
}

static bool explain(const Store *store, int cause, Error *error)
{
    autofree char *size = text_from_size(cause == ENOSPC ? store->state.limits.min_free
                                                         : store->state.limits.max_size);
    if (cause == EDQUOT)
        return fail(error, _("the checkpoints would take more than %s (undo.maxSize)"), size);
    if (cause == ENOSPC)
        return fail(error,
                    _("a checkpoint would leave less than %s free on the disk (undo.minFree)"),
                    size);
    if (cause == E2BIG)
        return fail(error, _("the workspace has more than %d files"), SCAN_MAX_ENTRIES);
    if (cause == ECANCELED)
        return fail(error, "%s", _("the checkpoint was skipped"));
    return fail(error, _("cannot take a checkpoint of %s: %s"), store->workspace,
                translate_errno(cause));
}

bool take(Store *store, TakeMode mode, Patience patience, Checkpoint *checkpoint, Error *error)
{
    Scan scan = {&store->objects,    store->state.limits.max_file_size,
                 UINT64_MAX,         .forces = mode == TAKE_FOR_UNDO,
                 &store->own_folder, patience.goes_on,
                 patience.context};
    const bool walked = (mode == TAKE_CHECKPOINT ? walk_within_limits : walk_beyond_limits)(
        store, &scan, &checkpoint->root);
    const int cause = errno;
    store->state.is_tight = !walked && cause != ECANCELED;
    if (!walked)
        return explain(store, cause, error);
    store->state.cache = checkpoint->root;
    checkpoint->time = time(NULL);
    checkpoint->files = scan.files;
    checkpoint->skipped = scan.skipped;
    checkpoint->unread = scan.unread;
    if (mode == TAKE_LOOK)
        return true;

    AUTO(error_free) Error ignored = {0};
    Checkpoint newest;
    if (store->numbers.count > 0 &&
        store_read(store, store->numbers.items[store->numbers.count - 1], &newest, &ignored) &&
        compare_tally(&store->objects, &newest.root, &checkpoint->root, &checkpoint->tally) &&
        checkpoint->tally.all == 0) {
        *checkpoint = newest;
        return true;
    }
    return store_add(store, checkpoint, error);
}
