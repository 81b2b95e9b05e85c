#include "wrapper/undo/undo.h"

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/undo/restore.h"
#include "wrapper/undo/scan.h"

static bool lies_in(const char *path, const char *folder)
{
    const size_t length = strlen(folder);
    return length == 0 ||
           (text_starts(path, folder) && (path[length] == '/' || path[length] == '\0'));
}

/* A selected path needs the folders above it. */
static bool is_selected(const Selection *selection, const Difference *difference)
{
    const bool lacks_folder =
        difference->before.kind == NODE_FOLDER && difference->after.kind != NODE_FOLDER;
    EACH(path, &selection->paths)
        if (lies_in(difference->path, *path) || (lacks_folder && lies_in(*path, difference->path)))
            return true;
    return selection->paths.count == 0;
}

static void add_copy(Differences *differences, const Difference *difference)
{
    PUSH(differences,
         (Difference){xstrdup(difference->path), difference->before, difference->after});
}

static bool read_origin(const Store *store, const Selection *selection, Checkpoint *from,
                        Error *error)
{
    if (selection->since != 0 || store->state.start != 0)
        return store_read(store, selection->since ? selection->since : store->state.start, from,
                          error);
    fail(error, "%s", _("the latest sandbox here has no checkpoint of its start"));
    return advise(error, "%s", _("See scopeshelf checkpoints"));
}

static bool compare_checkpoints(const Store *store, const Checkpoint *from, const Checkpoint *to,
                                Differences *differences, Error *error)
{
    return compare(&store->objects, &from->root, &to->root, differences) ||
           fail(error, _("checkpoint %u is damaged"), from->number);
}

bool undo_list_changes(Store *store, const Selection *selection, ChangeSet *set, Error *error)
{
    const bool has_ended = selection->since == 0 && store->state.end != 0;
    autodifferences all = {0};
    autoclose int pin = store_pin(store, selection->since);
    (void)pin;
    if (!read_origin(store, selection, &set->from, error) ||
        !(has_ended ? store_read(store, store->state.end, &set->to, error)
                    : take(store, TAKE_LOOK, (Patience){0}, &set->to, error)) ||
        !compare_checkpoints(store, &set->from, &set->to, &all, error))
        return false;
    EACH(difference, &all)
        if (is_selected(selection, difference))
            add_copy(&set->changes, difference);
    return true;
}

/* How the workspace differs from the sandbox's end, and from what an earlier undo has put there. */
typedef struct {
    Differences since_end;
    Differences since_undo;
    bool has_undo;
    bool was_cut_off;
} Edits;

static void edits_free(Edits *edits)
{
    differences_free(&edits->since_end);
    differences_free(&edits->since_undo);
}

static bool find_edits(const Store *store, const Checkpoint *now, Edits *edits, Error *error)
{
    AUTO(error_free) Error ignored = {0};
    Checkpoint other;
    edits->was_cut_off = store->state.is_undoing;
    edits->has_undo = store_read(store, store->state.undone_to, &other, &ignored) &&
                      compare_checkpoints(store, &other, now, &edits->since_undo, &ignored);
    return store_read(store, store->state.end, &other, error) &&
           compare_checkpoints(store, &other, now, &edits->since_end, error);
}

/* An undo that was killed while it read a closed folder has left the folder open. */
static bool is_only_opened(const Difference *edit)
{
    return edit->before.kind == NODE_FOLDER && edit->after.kind == NODE_FOLDER &&
           edit->after.mode == (edit->before.mode | SCAN_FOLDER_MODE);
}

static bool is_edited(const Edits *edits, const char *path)
{
    const Difference *edit = differences_find(&edits->since_end, path);
    if (edit == NULL || edit->before.kind == NODE_UNREAD || is_only_opened(edit))
        return false;
    const bool is_half_done =
        edits->was_cut_off && (edit->after.kind == NODE_ABSENT || edit->after.kind == NODE_FOLDER ||
                               strstr(path, RESTORE_DRAFT) != NULL);
    return !is_half_done &&
           (!edits->has_undo || differences_find(&edits->since_undo, path) != NULL);
}

bool undo_plan(Store *store, const Selection *selection, TakeMode mode, ChangeSet *set,
               Error *error)
{
    autodifferences all = {0};
    AUTO(edits_free) Edits edits = {0};
    set->to = (Checkpoint){.cause = "undo"};
    if (!read_origin(store, selection, &set->from, error))
        return false;
    set->to.launcher = set->from.launcher;
    autoclose int pin = store_pin(store, set->from.number);
    (void)pin;
    /* To name both a checkpoint and a path is to ask for that very version. */
    const bool spares_edits =
        selection->since == 0 ? store->state.end != 0
                              : selection->since < store->state.end && selection->paths.count == 0;
    if (!take(store, mode, (Patience){0}, &set->to, error) ||
        !compare_checkpoints(store, &set->from, &set->to, &all, error) ||
        (spares_edits && !find_edits(store, &set->to, &edits, error)))
        return false;
    EACH(difference, &all) {
        const bool will_be_read = mode == TAKE_LOOK && difference->after.kind == NODE_UNREAD &&
                                  node_is_kept(&difference->before);
        if (is_selected(selection, difference))
            add_copy(!difference_is_kept(difference) && !will_be_read ? &set->not_kept
                     : is_edited(&edits, difference->path)            ? &set->edited
                                                                      : &set->changes,
                     difference);
    }
    return true;
}

int *undo_apply(Store *store, const ChangeSet *set, Error *error)
{
    store->state.is_undoing = true;
    if (!store_save_state(store, error))
        return NULL;
        /* What is about to be overwritten must outlast a power cut. */
#ifdef __APPLE__
    sync();
#else
    syncfs(store->folder);
#endif
    int *causes = restore(store, &set->changes);
    store->state.is_undoing = false;
    store->state.undone_to = set->from.number;
    /* Without its cache, the next checkpoint reads every file, and so mends what it can. */
    for (size_t i = 0; i < set->changes.count; i++)
        if (causes[i] == EBADMSG)
            store->state.cache = (Node){0};
    return causes;
}

bool change_set_within(const ChangeSet *set, const ChangeSet *other)
{
    EACH(difference, &set->changes)
        if (differences_find(&other->changes, difference->path) == NULL)
            return false;
    return set->from.number == other->from.number;
}

void change_set_free(ChangeSet *set)
{
    differences_free(&set->changes);
    differences_free(&set->edited);
    differences_free(&set->not_kept);
    *set = (ChangeSet){0};
}
