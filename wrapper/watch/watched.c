#include "wrapper/watch/watched.h"

#include <dirent.h>

#include "base/buffer.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/detach.h"
#include "wrapper/git/operation.h"
#include "wrapper/git/staged.h"
#include "wrapper/watch/command_keys.h"
#include "wrapper/watch/grants.h"
#include "wrapper/watch/harmless_keys.h"
#include "wrapper/watch/new_transcripts.h"
#include "wrapper/watch/state_scan.h"

enum {
    MAX_BYTES = 32 << 20,
    MAX_DESCRIPTION = 2 * MAX_BYTES,
    /* Beyond these limits, files are compared by their stamps. */
    MAX_FILES = 256,
    MAX_DEPTH = 2
};

typedef struct {
    Watch watch;
    char *stamp; /* cheap, and differs whenever the content may */
    Buffer content;
    List commands; /* of a git operation */
    Staged staged;
    StateScan state;
} Sample;

typedef struct {
    char *path;
    int fd;
} PrivateFolder;

struct Watched {
    struct {
        PrivateFolder *items;
        size_t count;
    } transcripts;
    Scope scope;
    FollowedGrants grants;
    Sample *items;
    size_t count;
};

/* How far describe() has gone into a watched folder. */
typedef struct {
    bool in_full;
    int depth;
    bool behind_link; /* a link may lead to a whole system, so only MAX_DEPTH levels count there */
} Descent;

/* A file that cannot be read is described by its stamp. A FIFO is never opened. */
static void describe(const char *path, Descent descent, Buffer *description)
{
    struct stat own;
    struct stat status;
    const bool exists = lstat(path, &own) == 0;
    if (!exists || stat(path, &status) != 0) {
        /* A dangling link counts, because its target may exist for a program outside. */
        const bool absent = errno == ENOENT || errno == ENOTDIR;
        autofree char *stamp = exists ? file_stamp(&own) : NULL;
        buffer_add(description, stamp ? stamp : absent ? "" : "?");
        return;
    }
    size_t length;
    const bool fits =
        descent.in_full && description->length + (uintmax_t)status.st_size <= MAX_BYTES;
    autofree char *text = fits ? file_read(path, (size_t)status.st_size, &length) : NULL;
    const bool behind_link = descent.behind_link || S_ISLNK(own.st_mode);
    const bool enters = S_ISDIR(status.st_mode) && (descent.depth < MAX_DEPTH || !behind_link);
    autolist names = enters ? folder_list(path, DT_UNKNOWN) : (List){0};
    autofree char *stamp = file_stamp(&status);
    if (text != NULL)
        buffer_append(description, text, length);
    else if (!enters || access(path, R_OK) != 0)
        buffer_add(description, stamp);

    for (size_t i = 0; i < names.count && description->length <= MAX_DESCRIPTION; i++) {
        autofree char *child = path_join(path, names.items[i]);
        if (text_ends(path, "/hooks") && text_ends(child, ".sample"))
            continue;
        buffer_printf(description, "\n%s %d\n", names.items[i], access(child, X_OK));
        const bool in_full = descent.in_full && descent.depth < MAX_DEPTH && i < MAX_FILES;
        describe(child, (Descent){in_full, descent.depth + 1, behind_link}, description);
    }
    /* A folder that is too large to describe counts as changed every time. */
    if (description->length > MAX_DESCRIPTION)
        buffer_printf(description, "%jd", (intmax_t)clock_microseconds());
}

static char *stamp_of(const char *path)
{
    Buffer stamp = {0};
    describe(path, (Descent){.in_full = false}, &stamp);
    return buffer_finish(&stamp);
}

static Buffer content_of(const char *path)
{
    Buffer content = {0};
    buffer_add(&content, "");
    describe(path, (Descent){.in_full = true}, &content);
    return content;
}

static Sample sample_of(const Scope *scope, const Watch *original)
{
    const Watch watch = watch_copy(original);
    if (watch.kind == WATCH_STATE)
        return (Sample){watch, .state = state_scan_open(scope, &watch)};
    if (watch_is_for_repository(watch.kind))
        return (Sample){watch, .staged = staged_open(scope, &watch)};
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
            PUSH(watched, sample_of(scope, &watch));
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

static char *part_that_counts(const Scope *scope, const Watch *watch, const char *settings)
{
    /* opencode replaces these in the text before it parses it, which can form any key. */
    if (text_starts(path_name(watch->path), "opencode.") &&
        (strstr(settings, "{env:") != NULL || strstr(settings, "{file:") != NULL))
        return xstrdup(settings);
    /* No other comment is skipped, since an agent that allows none would drop the whole file. */
    static const char copilots_header[] =
        "// User settings belong in settings.json.\n// This file is managed automatically.\n";
    if (text_equal(path_name(watch->path), "config.json") && text_starts(settings, copilots_header))
        settings += strlen(copilots_header);
    const bool is_toml = text_ends(watch->path, ".toml");
    return watch->kind == WATCH_SETTINGS
               ? command_keys_extract(settings, is_toml, &scope->command_keys, scope->folder)
               : harmless_keys_remove(settings, is_toml, &watch->harmless, scope->folder);
}

/* A file that is too large or unreadable has its `stamp` as content, which shows no keys. */
static bool differs(const Watched *watched, const Sample *before, const Buffer *now,
                    const char *stamp)
{
    if (now->length == before->content.length &&
        memcmp(now->data, before->content.data, now->length) == 0)
        return false;
    if (!watch_is_for_settings(before->watch.kind) || strlen(now->data) != now->length ||
        (*stamp != '\0' && text_equal(now->data, stamp)))
        return true;
    autofree char *earlier =
        part_that_counts(&watched->scope, &before->watch, before->content.data);
    autofree char *later = part_that_counts(&watched->scope, &before->watch, now->data);
    return !text_equal(earlier, later);
}

static bool has_changed(const Watched *watched, Sample *sample, const char *path, bool trusts_stamp)
{
    autofree char *stamp = stamp_of(path);
    if (text_equal(stamp, sample->stamp) && (trusts_stamp || *stamp == '\0'))
        return false;
    const Buffer content = content_of(path);
    const bool changed = differs(watched, sample, &content, stamp);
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

static bool has_changed_git_file(Watched *watched)
{
    bool changed = false;
    EACH(sample, watched) {
        if (sample->watch.kind != WATCH_GIT_FILE)
            continue;
        autofree char *path = followed_locate(&watched->grants, sample->watch.path);
        changed |= has_changed(watched, sample, path, true);
    }
    return changed;
}

bool watched_may_delete(const Watched *watched, const char *path)
{
    return git_may_detach(&watched->scope, path, NULL);
}

bool watched_detach(Watched *watched, const char *from, const char *to)
{
    if (!git_detach(&watched->scope, from, to))
        return false;
    /* Without one of its files, the whole git folder has to be judged. */
    const Verdict verdict = scope_decide(&watched->scope, from);
    autofree char *folder =
        verdict.zone == ZONE_PROTECTED ? path_parent(verdict.rule->path) : xstrdup(from);
    EACH(sample, watched) {
        if (!watch_is_for_repository(sample->watch.kind))
            continue;
        list_add_new(&sample->staged.detached, folder);
        if (to != NULL)
            list_add_new(&sample->staged.detached, to);
    }
    return true;
}

void watched_scan(Watched *watched, ScanDepth depth, ScanResult *result)
{
    followed_scan(&watched->grants, &watched->scope, &result->notices);
    const bool judges_repositories = has_changed_git_file(watched) || depth != SCAN_FILES;
    EACH(sample, watched) {
        const WatchKind kind = sample->watch.kind;
        autofree char *path = followed_locate(&watched->grants, sample->watch.path);
        if (kind == WATCH_OWN_FILE)
            result->lacks_own_file |= access(sample->watch.path, F_OK) != 0;
        else if (kind == WATCH_STATE)
            state_scan(&sample->state, &watched->scope, &sample->watch, depth == SCAN_FINAL,
                       &result->files);
        else if (watch_is_for_repository(kind) && judges_repositories)
            staged_scan(&sample->staged, &watched->scope, path, depth == SCAN_FINAL,
                        &result->repositories);
        else if (kind == WATCH_GIT_OPERATION
                     ? has_new_command(sample, path)
                     : watch_is_for_content(kind) && kind != WATCH_GIT_FILE &&
                           has_changed(watched, sample, path, depth != SCAN_FINAL))
            list_take(&result->files, steal(&path));
    }
}

void watched_hold_transcripts(Watched *watched, const char *path, int folder)
{
    PUSH(&watched->transcripts, (PrivateFolder){xstrdup(path), folder});
}

List watched_save_transcripts(const Watched *watched)
{
    List lost = {0};
    EACH(folder, &watched->transcripts)
        new_transcripts_save(&watched->scope, folder->path, folder->fd, &lost);
    return lost;
}

void watched_free(Watched *watched)
{
    if (watched == NULL)
        return;
    scope_free(&watched->scope);
    followed_free(&watched->grants);
    EACH(sample, watched) {
        watch_free(&sample->watch);
        state_scan_close(&sample->state);
        free(sample->stamp);
        buffer_free(&sample->content);
        list_free(&sample->commands);
        staged_close(&sample->staged);
    }
    free(watched->items);
    EACH(folder, &watched->transcripts) {
        free(folder->path);
        close_descriptor(&folder->fd);
    }
    free(watched->transcripts.items);
    free(watched);
}
