#include "wrapper/store/private_data.h"

#include <sys/file.h>
#ifdef __linux__
#include <sys/vfs.h>
#endif

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/scope/private_data.h"
#include "wrapper/store/private_clones.h"
#include "wrapper/store/private_layers.h"
#include "wrapper/store/private_points.h"

bool private_data_can_overlay(const char *store)
{
#ifdef __linux__
    /* NFS, SMB in three versions, 9p, FUSE, eCryptfs, and overlayfs itself. */
    static const uint32_t unfit[] = {0x6969,     0x517b,     0xff534d42, 0xfe534d42,
                                     0x01021997, 0x65735546, 0xf15f,     0x794c7630};
    autofree char *folder = xstrdup(store);
    struct statfs system = {0};
    while (statfs(folder, &system) != 0 && !text_equal(folder, "/"))
        path_ascend(folder);
    for (size_t i = 0; i < COUNT(unfit); i++)
        if ((uint32_t)system.f_type == unfit[i])
            return false;
#endif
    return store != NULL;
}

/* Gives the locked descriptor, or -1. */
static int take_layer(int store, unsigned layer)
{
    autofree char *name = xasprintf("layer-%u", layer);
    int lock = openat(store, name, O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (lock >= 0 && flock(lock, LOCK_EX | LOCK_NB) != 0)
        close_descriptor(&lock);
    return lock;
}

/* Merges the layers that no sandbox holds, and says whether that was all of them. */
static bool merge_free_layers(int store, const Scope *scope)
{
    bool all = true;
    for (unsigned layer = 1;; layer++) {
        autofree char *name = xasprintf("layer-%u", layer);
        if (faccessat(store, name, F_OK, 0) != 0)
            return all;
        autoclose int lock = take_layer(store, layer);
        all &= lock >= 0;
        EACH(rule, &scope->rules)
            if (lock >= 0 && rule_is_copy_on_write(rule))
                layer_merge(rule, layer);
    }
}

static bool has_changes(const Rule *rule, unsigned layer)
{
    autofree char *path = private_data_layer(rule->kept_in, layer);
    autoclose int folder = folder_open(AT_FDCWD, path);
    autolist names = folder_list_open(folder, 1);
    return names.count > 0;
}

static bool create_folder(const char *path, Error *error)
{
    /* A sandbox can close its folder, and the next one could then not use it. */
    return (folder_create(path) && chmod(path, 0700) == 0) ||
           fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
}

static bool prepare_layer(PrivateData *data, const Rule *rule, Error *error)
{
    autofree char *changes = private_data_layer(rule->kept_in, data->layer);
    if (!create_folder(rule->kept_in, error) || !create_folder(changes, error))
        return false;
    if (!has_changes(rule, 0) && !has_changes(rule, data->layer))
        list_add_new(&data->unwritten, rule->path);
    return layer_prepare(rule, data->layer) ||
           fail(error, _("cannot create %s: %s"), changes, translate_errno(errno));
}

bool private_data_open(PrivateData *data, const char *store, const Scope *scope, Error *error)
{
    if (!create_folder(store, error))
        return false;
    /* Starts take turns, so that none cleans up under another. */
    autoclose int folder = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    flock(folder, LOCK_EX);
    while ((data->lock = take_layer(folder, data->layer)) < 0 && errno == EWOULDBLOCK)
        data->layer++;
    if (!(data->is_held = data->lock >= 0))
        return fail(error, _("cannot create %s: %s"), store, translate_errno(errno));
    const bool is_alone = data->layer == 0 && merge_free_layers(folder, scope);
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_PRIVATE_DATA && !create_folder(rule->kept_in, error))
            return false;
    if (!points_record(store, scope, is_alone, error))
        return false;
    if (scope->restricts_missing) {
        clones_update(scope);
        return true;
    }
    EACH(rule, &scope->rules)
        if (rule_is_copy_on_write(rule) && scope_decide(scope, rule->path).rule == rule &&
            !prepare_layer(data, rule, error))
            return false;
    return true;
}

bool private_data_note_points(const char *store, const Scope *scope, Error *error)
{
    autoclose int folder = open(store, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return flock(folder, LOCK_EX) != 0 || points_record(store, scope, false, error);
}

List private_data_first_writes(const PrivateData *data, const Scope *scope)
{
    List paths = {0};
    EACH(rule, &scope->rules)
        if (rule_is_copy_on_write(rule) && list_has(&data->unwritten, rule->path) &&
            has_changes(rule, data->layer))
            list_add_new(&paths, rule->path);
    return paths;
}

void private_data_close(PrivateData *data)
{
    if (data->is_held)
        close(data->lock);
    list_free(&data->unwritten);
}
