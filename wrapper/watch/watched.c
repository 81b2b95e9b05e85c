#include "wrapper/watch/watched.h"

#include <dirent.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/operation.h"
#include "wrapper/git/staged.h"
#include "wrapper/watch/command_keys.h"
#include "wrapper/watch/grants.h"

enum {
    MAX_BYTES = 32 << 20,
    MAX_FILES = 256,
    MAX_DEPTH = 2
};

typedef struct {
    Watch watch;
    char *stamp; /* cheap, and differs whenever the content may */
    Buffer content;
    List commands; /* of a git operation */
    Staged staged;
} Sample;

struct Watched {
    Scope scope;
    FollowedGrants grants;
    Sample *items;
    size_t count;
};

/* A file that cannot be read is described by its stamp. A FIFO is never opened. */
static void describe(const char *path, bool in_full, int depth, Buffer *description)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        /* A dangling link counts, because its target may exist for a program outside. */
        const bool absent = errno == ENOENT || errno == ENOTDIR;
        autofree char *stamp = lstat(path, &status) == 0 ? file_stamp(&status) : NULL;
        buffer_add(description, stamp ? stamp : absent ? "" : "?");
        return;
    }
    size_t length;
    const bool fits = in_full && description->length + (uintmax_t)status.st_size <= MAX_BYTES;
    autofree char *text = fits ? file_read(path, (size_t)status.st_size, &length) : NULL;
    autolist names =
        S_ISDIR(status.st_mode) && depth < MAX_DEPTH ? folder_list(path, DT_UNKNOWN) : (List){0};
    autofree char *stamp = file_stamp(&status);
    if (text != NULL)
        buffer_append(description, text, length);
    else if (!S_ISDIR(status.st_mode) || depth == MAX_DEPTH || names.count > MAX_FILES ||
             access(path, R_OK) != 0)
        buffer_add(description, stamp);

    for (size_t i = 0; i < names.count && i < MAX_FILES; i++) {
        autofree char *child = path_join(path, names.items[i]);
        if (text_ends(child, ".sample"))
            continue;
        buffer_printf(description, "\n%s %d\n", names.items[i], access(child, X_OK));
        describe(child, in_full, depth + 1, description);
    }
}

static char *stamp_of(const char *path)
{
    Buffer stamp = {0};
    describe(path, false, 0, &stamp);
    return buffer_finish(&stamp);
}

static Buffer content_of(const char *path)
{
    Buffer content = {0};
    buffer_add(&content, "");
    describe(path, true, 0, &content);
    return content;
}

static Sample sample_of(Watch watch)
{
    watch.path = xstrdup(watch.path);
    if (watch_is_for_repository(watch.kind))
        return (Sample){watch, .staged = staged_open(watch.path, watch.kind == WATCH_SUPERPROJECT)};
    if (watch.kind == WATCH_GIT_OPERATION)
        return (Sample){watch, .commands = git_operation_commands(watch.path)};
    if (watch.kind == WATCH_OWN_FILE)
        return (Sample){.watch = watch};
    Sample sample = {watch, .stamp = stamp_of(watch.path)};
    sample.content = *sample.stamp ? content_of(watch.path) : (Buffer){xstrdup(""), 0, 1};
    return sample;
}

Watched *watched_new(const Scope *scope, size_t known)
{
    Watched *watched = NEW(Watched, .scope = scope_copy_paths(scope));
    for (size_t i = known; i < scope->watches.count; i++) {
        const Watch watch = scope->watches.items[i];
        if (watch.kind == WATCH_GRANT)
            followed_add(&watched->grants, watch.path);
        else
            PUSH(watched, sample_of(watch));
    }
    return watched;
}

void watched_merge(Watched *watched, Watched *newer)
{
    EACH(sample, newer)
        PUSH(watched, *sample);
    EACH(grant, &newer->grants)
        PUSH(&watched->grants, *grant);
    newer->count = newer->grants.count = 0;
    scope_swap_paths(&watched->scope, &newer->scope);
    watched_free(newer);
}

static bool differs(const Watched *watched, const Sample *before, const Buffer *now)
{
    if (now->length == before->content.length &&
        memcmp(now->data, before->content.data, now->length) == 0)
        return false;
    if (before->watch.kind != WATCH_SETTINGS || strlen(now->data) != now->length)
        return true;
    const bool is_toml = text_ends(before->watch.path, ".toml");
    autofree char *earlier =
        command_keys_extract(before->content.data, is_toml, &watched->scope.command_keys);
    autofree char *later = command_keys_extract(now->data, is_toml, &watched->scope.command_keys);
    return !text_equal(earlier, later);
}

static bool has_changed(const Watched *watched, Sample *sample, const char *path, bool trusts_stamp)
{
    autofree char *stamp = stamp_of(path);
    if (text_equal(stamp, sample->stamp) && (trusts_stamp || *stamp == '\0'))
        return false;
    const Buffer content = content_of(path);
    const bool changed = differs(watched, sample, &content);
    free(sample->stamp);
    buffer_free(&sample->content);
    sample->stamp = steal(&stamp);
    sample->content = content;
    return changed;
}

/* Steps that were there at the start are the user's own. */
static bool has_new_command(const Sample *sample, const char *path)
{
    autolist commands = git_operation_commands(path);
    EACH(command, &commands)
        if (!list_has(&sample->commands, *command))
            return true;
    return false;
}

void watched_scan(Watched *watched, ScanDepth depth, ScanResult *result)
{
    followed_scan(&watched->grants, &watched->scope, &result->notices);
    EACH(sample, watched) {
        const WatchKind kind = sample->watch.kind;
        autofree char *path = followed_locate(&watched->grants, sample->watch.path);
        if (kind == WATCH_OWN_FILE)
            result->lacks_own_file |= access(sample->watch.path, F_OK) != 0;
        else if (watch_is_for_repository(kind) && depth != SCAN_FILES)
            staged_scan(&sample->staged, &watched->scope, path, depth == SCAN_FINAL,
                        &result->repositories);
        else if (kind == WATCH_GIT_OPERATION
                     ? has_new_command(sample, path)
                     : watch_is_for_content(kind) &&
                           has_changed(watched, sample, path, depth != SCAN_FINAL))
            list_take(&result->files, steal(&path));
    }
}

void watched_free(Watched *watched)
{
    if (watched == NULL)
        return;
    scope_free(&watched->scope);
    followed_free(&watched->grants);
    EACH(sample, watched) {
        free(sample->watch.path);
        free(sample->stamp);
        buffer_free(&sample->content);
        list_free(&sample->commands);
        staged_close(&sample->staged);
    }
    free(watched->items);
    free(watched);
}
