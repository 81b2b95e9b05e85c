#include "wrapper/undo/prune.h"

#include "base/file.h"
#include "base/text.h"

enum {
    MAX_CHECKPOINTS = 1000,
    SECONDS_A_DAY = 86400
};

/* The objects that are needed, as a hash table. Each has the rank of the first to need it. */
typedef struct {
    uint64_t key;   /* the start of its hash; two that share it are both kept */
    uint32_t rank;  /* 0 for a free place */
    bool is_walked; /* as a folder: a file can have the same content */
} Mark;

typedef struct {
    const Objects *objects;
    Mark *marks;
    size_t capacity;
    size_t count;
    uint32_t rank;
    uint64_t size;
    bool is_blind; /* a folder could not be read, although its object may be sound */
} Marker;

static Mark *place_for(const Marker *marker, uint64_t key)
{
    size_t at = key % marker->capacity;
    while (marker->marks[at].rank != 0 && marker->marks[at].key != key)
        at = (at + 1) % marker->capacity;
    return &marker->marks[at];
}

static uint64_t key_of(Hash hash)
{
    uint64_t key;
    memcpy(&key, hash.bytes, sizeof key);
    return key;
}

static void make_room(Marker *marker)
{
    if (marker->count < marker->capacity / 4 * 3)
        return;
    autofree Mark *old = marker->marks;
    const size_t capacity = marker->capacity;
    marker->capacity = MAX(2 * capacity, 1024);
    marker->marks = xcalloc(marker->capacity, sizeof *old);
    for (size_t i = 0; i < capacity; i++)
        if (old[i].rank != 0)
            *place_for(marker, old[i].key) = old[i];
}

static Mark *mark(Marker *marker, Hash hash, uint64_t size)
{
    make_room(marker);
    Mark *place = place_for(marker, key_of(hash));
    if (place->rank == 0) {
        *place = (Mark){key_of(hash), .rank = marker->rank};
        marker->count++;
        marker->size += objects_size_on_disk(size);
    }
    return place;
}

static void mark_part(void *context, Hash hash)
{
    mark(context, hash, OBJECTS_BLOCK + 1);
}

static void mark_node(Marker *marker, const Node *node)
{
    if (node->kind == NODE_ABSENT || !node_is_kept(node))
        return;
    Mark *place = mark(marker, node->hash, node->kind == NODE_FOLDER ? 1 : node->size);
    if (node->kind != NODE_FOLDER || place->is_walked)
        return;
    place->is_walked = true;
    autotree tree = {0};
    if (!tree_read(marker->objects, node, &tree, mark_part, marker))
        marker->is_blind |= errno != EBADMSG;
    EACH(child, &tree)
        mark_node(marker, child);
}

static bool is_needed(void *context, Hash hash)
{
    const Marker *marker = context;
    const uint32_t rank = place_for(marker, key_of(hash))->rank;
    return marker->is_blind || (rank != 0 && rank <= marker->rank);
}

static bool is_too_old(const Store *store, time_t time_taken)
{
    return time(NULL) - time_taken > (time_t)(store->state.limits.max_days * SECONDS_A_DAY);
}

static bool must_stay(const Store *store, unsigned number)
{
    return number == store->numbers.items[store->numbers.count - 1] ||
           number == store->state.start || number == store->state.end ||
           store_is_pinned(store, number);
}

static Checkpoint read_quietly(const Store *store, unsigned number)
{
    AUTO(error_free) Error ignored = {0};
    Checkpoint checkpoint;
    store_read(store, number, &checkpoint, &ignored);
    return checkpoint;
}

void prune_store(Store *store, uint64_t size)
{
    Marker marker = {&store->objects, .rank = 1};
    make_room(&marker);
    mark_node(&marker, &store->state.cache);
    EACH(number, &store->numbers) {
        const Checkpoint checkpoint =
            must_stay(store, *number) ? read_quietly(store, *number) : (Checkpoint){0};
        mark_node(&marker, &checkpoint.root);
    }
    bool is_full = false;
    for (size_t i = store->numbers.count; i-- > 0;) {
        const Checkpoint checkpoint = read_quietly(store, store->numbers.items[i]);
        if (must_stay(store, checkpoint.number))
            continue;
        const bool is_stale = is_too_old(store, checkpoint.time);
        if (!is_full && !is_stale) {
            marker.rank++;
            mark_node(&marker, &checkpoint.root);
            is_full = marker.size > size || marker.rank > MAX_CHECKPOINTS / 4 * 3;
            marker.rank -= is_full;
        }
        if (is_full || is_stale)
            store_remove(store, checkpoint.number);
    }
    store->state.used = objects_sweep(&store->objects, is_needed, &marker);
    free(marker.marks);
}

bool prune_is_due(const Store *store)
{
    EACH(number, &store->numbers)
        if (!must_stay(store, *number))
            return store->numbers.count > MAX_CHECKPOINTS ||
                   is_too_old(store, read_quietly(store, *number).time);
    return false;
}

static bool never_waits(void *context, size_t entries)
{
    (void)context, (void)entries;
    return false;
}

void prune_other_stores(const Machine *machine, const char *workspace)
{
    autolist workspaces = store_workspaces(machine);
    EACH(other, &workspaces) {
        AUTO(error_free) Error ignored = {0};
        autostore store = {0};
        struct stat status;
        if (text_equal(*other, workspace) ||
            !store_open(&store, machine, *other, (Patience){never_waits, NULL}, &ignored) ||
            fstat(store.folder, &status) != 0)
            continue;
        bool is_in_use = !is_too_old(&store, status.st_mtime);
        for (size_t i = 0; i < store.numbers.count && !is_in_use; i++)
            is_in_use = store_is_pinned(&store, store.numbers.items[i]);
        if (!is_in_use && !file_remove_tree(store.path))
            return;
    }
}

bool prune_launcher(const Machine *machine, const char *launcher, Error *error)
{
    autolist workspaces = store_workspaces(machine);
    EACH(workspace, &workspaces) {
        autostore store = {0};
        if (!store_open(&store, machine, *workspace, (Patience){0}, error))
            return false;
        const size_t count = store.numbers.count;
        for (size_t i = count; i-- > 0;) {
            const unsigned number = store.numbers.items[i];
            if (text_equal(read_quietly(&store, number).launcher, launcher) &&
                !store_is_pinned(&store, number))
                store_remove(&store, number);
        }
        if (store.numbers.count == count ||
            (store.numbers.count == 0 && file_remove_tree(store.path)))
            continue;
        store.state.cache = (Node){0};
        prune_store(&store, store.state.limits.max_size);
        if (!store_save_state(&store, error))
            return false;
    }
    return true;
}
