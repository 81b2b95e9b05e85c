#include "wrapper/undo/store.h"

#include <dirent.h>
#include <inttypes.h>
#include <sys/file.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/set.h"
#include "base/text.h"
#include "wrapper/config/json.h"

enum {
    VERSION = 1,
    MAX_WAIT_MILLISECONDS = 60000,
    STEP_MILLISECONDS = 10
};

const UndoLimits undo_default_limits = {4ULL << 30, 100ULL << 20, 1ULL << 30, 14};

static char *path_for(const Machine *machine, const char *workspace)
{
    return xasprintf("%s/checkpoints/%016" PRIx64, machine->state_folder, text_hash(workspace));
}

static char *read_workspace(const char *store)
{
    autofree char *file = path_join(store, "workspace");
    return file_read(file, PATH_MAX, NULL);
}

char *store_find_workspace(const Machine *machine, const char *folder)
{
    autofree char *workspace = xstrdup(folder);
    for (; !text_equal(workspace, "/"); path_ascend(workspace)) {
        autofree char *path = path_for(machine, workspace);
        if (access(path, F_OK) == 0)
            return steal(&workspace);
    }
    return NULL;
}

List store_workspaces(const Machine *machine)
{
    autofree char *folder = path_join(machine->state_folder, "checkpoints");
    autolist names = folder_list(folder, DT_DIR);
    List workspaces = {0};
    EACH(name, &names) {
        autofree char *path = path_join(folder, *name);
        autofree char *workspace = read_workspace(path);
        autofree char *expected = workspace ? path_for(machine, workspace) : NULL;
        if (text_equal(expected, path))
            list_take(&workspaces, steal(&workspace));
    }
    return workspaces;
}

static uint64_t number_in(const cJSON *json, const char *name, uint64_t otherwise)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, name);
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < (double)INT64_MAX
               ? (uint64_t)item->valuedouble
               : otherwise;
}

static const char *text_in(const cJSON *json, const char *name)
{
    return json_string(json, name) ? intern(json_string(json, name)) : NULL;
}

static Node root_in(const cJSON *json)
{
    Node root = {.kind = NODE_FOLDER, .mode = (uint16_t)number_in(json, "mode", 0)};
    return hash_parse(json_string(json, "tree"), &root.hash) ? root : (Node){0};
}

static void add_number(cJSON *json, const char *name, uint64_t number)
{
    cJSON_AddNumberToObject(json, name, (double)number);
}

static void add_root(cJSON *json, const Node *root)
{
    autofree char *tree = root->kind == NODE_FOLDER ? hash_format(root->hash) : NULL;
    json_add_string(json, "tree", tree);
    add_number(json, "mode", root->mode);
}

static cJSON *read_json(const Store *store, const char *name)
{
    autofree char *path = path_join(store->path, name);
    autofree char *text = file_read(path, JSON_MAX_BYTES, NULL);
    return text ? cJSON_Parse(text) : NULL;
}

static bool save_json(const Store *store, const char *name, const cJSON *json, Error *error)
{
    autofree char *path = path_join(store->path, name);
    autofree char *text = json_format(json);
    autofree char *old = file_read(path, JSON_MAX_BYTES, NULL);
    return text_equal(old, text) || file_save(path, text, true) ||
           fail(error, _("cannot save %s: %s"), path, translate_errno(errno));
}

/* Without its state, a store still has its checkpoints. Its size is then counted again. */
static bool read_state(Store *store, Error *error)
{
    autojson *json = read_json(store, "state.json");
    const UndoLimits *usual = &undo_default_limits;
    store->state = (StoreState){
        (unsigned)number_in(json, "start", 0),
        (unsigned)number_in(json, "end", 0),
        (unsigned)number_in(json, "undoneTo", 0),
        number_in(json, "undoing", 0) != 0,
        number_in(json, "tight", 0) != 0,
        number_in(json, "used", store->numbers.count > 0 ? INT64_MAX / 2 : 0),
        root_in(json),
        {number_in(json, "maxSize", usual->max_size),
         number_in(json, "maxFileSize", usual->max_file_size),
         number_in(json, "minFree", usual->min_free), number_in(json, "maxDays", usual->max_days)}};
    return number_in(json, "version", VERSION) == VERSION ||
           fail(error, _("%s was written by another version of scopeshelf"), store->path);
}

bool store_save_state(const Store *store, Error *error)
{
    const StoreState *state = &store->state;
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {{"version", VERSION},
                   {"start", state->start},
                   {"end", state->end},
                   {"undoneTo", state->undone_to},
                   {"undoing", state->is_undoing},
                   {"tight", state->is_tight},
                   {"used", state->used},
                   {"maxSize", state->limits.max_size},
                   {"maxFileSize", state->limits.max_file_size},
                   {"minFree", state->limits.min_free},
                   {"maxDays", state->limits.max_days}};
    autojson *json = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT(numbers); i++)
        add_number(json, numbers[i].name, numbers[i].value);
    add_root(json, &state->cache);
    return save_json(store, "state.json", json, error);
}

/* The holder may be stopped, or may remove the store. */
static bool lock(Store *store, Patience patience)
{
    for (const int64_t deadline = clock_milliseconds() + MAX_WAIT_MILLISECONDS;;
         poll(NULL, 0, STEP_MILLISECONDS)) {
        close_descriptor(&store->folder);
        if (!folder_create(store->path) ||
            (store->folder = open(store->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0)
            return false;
        if (flock(store->folder, LOCK_EX | LOCK_NB) == 0)
            return true;
        if (errno != EWOULDBLOCK)
            return false;
        const bool goes_on = patience.goes_on == NULL || patience.goes_on(patience.context, 0);
        errno = goes_on ? EBUSY : ECANCELED;
        if (!goes_on || clock_milliseconds() > deadline)
            return false;
    }
}

static int compare_numbers(const void *a, const void *b)
{
    return (*(const unsigned *)a > *(const unsigned *)b) -
           (*(const unsigned *)a < *(const unsigned *)b);
}

static void list_numbers(Store *store)
{
    autolist names = folder_list_open(store->folder, SIZE_MAX);
    EACH(name, &names) {
        autofree char *stem = text_before(*name, ".json");
        uint64_t number;
        if (text_number(stem, INT_MAX, &number) && number > 0)
            PUSH(&store->numbers, (unsigned)number);
    }
    if (store->numbers.count > 0)
        qsort(store->numbers.items, store->numbers.count, sizeof(unsigned), compare_numbers);
}

bool store_open(Store *store, const Machine *machine, const char *workspace, Patience patience,
                Error *error)
{
    *store = (Store){xstrdup(workspace), path_for(machine, workspace), -1, .objects.folder = -1};
    const bool is_locked = lock(store, patience);
    if (!is_locked && errno == ECANCELED)
        return fail(error, "%s", _("the checkpoint was skipped"));
    if (!is_locked || !objects_open(&store->objects, store->folder) ||
        stat(machine->state_folder, &store->own_folder) != 0)
        return fail(error, _("cannot open the checkpoints in %s: %s"), store->path,
                    translate_errno(errno));
    autofree char *file = path_join(store->path, "workspace");
    autofree char *owner = read_workspace(store->path);
    autofree char *owners_store = owner ? path_for(machine, owner) : NULL;
    /* Another workspace can have the same hash, if a sandbox has chosen its name for that. */
    errno = EEXIST;
    if (!text_equal(owner, workspace) &&
        (text_equal(owners_store, store->path) || !file_save(file, workspace, true)))
        return fail(error, _("cannot open the checkpoints in %s: %s"), store->path,
                    translate_errno(errno));
    list_numbers(store);
    return read_state(store, error);
}

void store_close(Store *store)
{
    if (store->path == NULL)
        return;
    close_descriptor(&store->objects.folder);
    close_descriptor(&store->folder);
    free(store->workspace);
    free(store->path);
    free(store->numbers.items);
    *store = (Store){0};
}

static char *name_for(unsigned number)
{
    return xasprintf("%u.json", number);
}

bool store_read(const Store *store, unsigned number, Checkpoint *checkpoint, Error *error)
{
    autofree char *name = name_for(number);
    autojson *json = read_json(store, name);
    *checkpoint = (Checkpoint){number,
                               (time_t)number_in(json, "time", 0),
                               text_in(json, "cause"),
                               text_in(json, "program"),
                               text_in(json, "launcher"),
                               root_in(json),
                               number_in(json, "files", 0),
                               number_in(json, "skipped", 0),
                               number_in(json, "unread", 0),
                               .tally = {number_in(json, "changed", 0), number_in(json, "added", 0),
                                         .deleted = number_in(json, "deleted", 0)}};
    if (faccessat(store->folder, name, F_OK, 0) != 0)
        return fail(error, _("there is no checkpoint %u; see scopeshelf checkpoints"), number);
    return (number_in(json, "version", 0) == VERSION && checkpoint->root.kind == NODE_FOLDER) ||
           fail(error, _("checkpoint %u is damaged"), number);
}

cJSON *checkpoint_to_json(const Checkpoint *checkpoint)
{
    const struct {
        const char *name;
        uint64_t value;
    } numbers[] = {{"version", VERSION},
                   {"number", checkpoint->number},
                   {"time", (uint64_t)checkpoint->time},
                   {"files", checkpoint->files},
                   {"skipped", checkpoint->skipped},
                   {"unread", checkpoint->unread},
                   {"changed", checkpoint->tally.changed},
                   {"added", checkpoint->tally.added},
                   {"deleted", checkpoint->tally.deleted}};
    cJSON *json = cJSON_CreateObject();
    for (size_t i = 0; i < COUNT(numbers); i++)
        add_number(json, numbers[i].name, numbers[i].value);
    json_add_string(json, "cause", checkpoint->cause);
    json_add_string(json, "program", checkpoint->program);
    json_add_string(json, "launcher", checkpoint->launcher);
    add_root(json, &checkpoint->root);
    return json;
}

bool store_add(Store *store, Checkpoint *checkpoint, Error *error)
{
    const unsigned last =
        store->numbers.count > 0 ? store->numbers.items[store->numbers.count - 1] : 0;
    checkpoint->number = MAX(last, MAX(store->state.start, store->state.end)) + 1;
    autofree char *name = name_for(checkpoint->number);
    autojson *json = checkpoint_to_json(checkpoint);
    if (!save_json(store, name, json, error))
        return false;
    PUSH(&store->numbers, checkpoint->number);
    return true;
}

static int open_locked(const Store *store, unsigned number, int kind)
{
    autofree char *name = name_for(number);
    int file = openat(store->folder, name, O_RDWR | O_CLOEXEC);
    if (file >= 0 && flock(file, kind | LOCK_NB) != 0)
        close_descriptor(&file);
    return file;
}

int store_pin(const Store *store, unsigned number)
{
    return open_locked(store, number, LOCK_SH);
}

bool store_is_pinned(const Store *store, unsigned number)
{
    autoclose int file = open_locked(store, number, LOCK_EX);
    return file < 0 && errno == EWOULDBLOCK;
}

void store_remove(Store *store, unsigned number)
{
    autofree char *name = name_for(number);
    size_t kept = 0;
    if (unlinkat(store->folder, name, 0) != 0)
        return;
    EACH(other, &store->numbers)
        if (*other != number)
            store->numbers.items[kept++] = *other;
    store->numbers.count = kept;
}
