#include "wrapper/watch/watched.h"

#include <dirent.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/staged.h"
#include "wrapper/watch/command_keys.h"

enum {
    MAX_BYTES = 32 << 20,
    MAX_FILES = 256,
    MAX_DEPTH = 2
};

typedef struct {
    Watch watch;
    char *stamp; /* cheap, and differs whenever the content may */
    Buffer content;
    Staged staged;
} Sample;

struct Watched {
    Scope scope;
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
    if (watch.kind == WATCH_REPOSITORY)
        return (Sample){watch, .staged = staged_open(watch.path)};
    Sample sample = {watch, .stamp = stamp_of(watch.path)};
    sample.content = *sample.stamp ? content_of(watch.path) : (Buffer){xstrdup(""), 0, 1};
    return sample;
}

Watched *watched_new(const Scope *scope, size_t known)
{
    Watched *watched = NEW(Watched, .scope = scope_copy_paths(scope));
    for (size_t i = known; i < scope->watches.count; i++)
        PUSH(watched, sample_of(scope->watches.items[i]));
    return watched;
}

void watched_merge(Watched *watched, Watched *newer)
{
    EACH(sample, newer)
        PUSH(watched, *sample);
    newer->count = 0;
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

void watched_scan(Watched *watched, ScanDepth depth, List *files, List *repositories)
{
    EACH(sample, watched) {
        if (sample->watch.kind == WATCH_REPOSITORY) {
            if (depth != SCAN_FILES)
                staged_scan(&sample->staged, &watched->scope, depth == SCAN_FINAL, repositories);
            continue;
        }
        autofree char *stamp = stamp_of(sample->watch.path);
        if (text_equal(stamp, sample->stamp) && (depth != SCAN_FINAL || *stamp == '\0'))
            continue;
        const Buffer content = content_of(sample->watch.path);
        if (differs(watched, sample, &content))
            list_add(files, sample->watch.path);
        free(sample->stamp);
        buffer_free(&sample->content);
        sample->stamp = steal(&stamp);
        sample->content = content;
    }
}

void watched_free(Watched *watched)
{
    if (watched == NULL)
        return;
    scope_free(&watched->scope);
    EACH(sample, watched) {
        free(sample->watch.path);
        free(sample->stamp);
        buffer_free(&sample->content);
        if (sample->watch.kind == WATCH_REPOSITORY)
            staged_close(&sample->staged);
    }
    free(watched->items);
    free(watched);
}
