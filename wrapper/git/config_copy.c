#include "wrapper/git/config_copy.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/allowlist.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/config_file.h"
#include "wrapper/git/folder.h"

#define WORKTREE_EXTENSION "extensions.worktreeconfig"

enum {
    MAX_NOTE_BYTES = 300
};

/* One version of the file. */
typedef struct {
    char *text;
    GitKeys keys;
} Version;

typedef struct {
    Version real;
    Version inside;
    Version base;
    GitKeys wanted;
    GitKeys overruled;
} Merge;

static void version_free(Version *version)
{
    free(version->text);
    git_keys_free(&version->keys);
}

static void merge_free(Merge *merge)
{
    version_free(&merge->real);
    version_free(&merge->inside);
    version_free(&merge->base);
    git_keys_free(&merge->wanted);
    git_keys_free(&merge->overruled);
}

/* extensions.worktreeConfig makes git obey these files, which may have been planted earlier. */
static bool has_harmless_worktree_files(const GitCopy *copy)
{
    autofree char *worktrees = path_join(copy->git_folder, "worktrees");
    autolist names = folder_list(worktrees, DT_UNKNOWN);
    for (size_t i = 0; i <= names.count; i++) {
        autofree char *entry = i < names.count ? path_join("worktrees", names.items[i]) : NULL;
        autoclose int folder = beneath_open_folder(copy->folder, entry ? entry : ".", false);
        autofree char *text =
            folder >= 0 ? beneath_read(folder, GIT_WORKTREE_CONFIG, GIT_MAX_CONFIG_BYTES, NULL)
                        : NULL;
        if (text ? !git_allowlist_covers(text) : errno != ENOENT)
            return false;
    }
    return true;
}

/* The top of the work tree, unless the submodule's own is to be reached through a link. */
static char *superproject_of(const GitCopy *copy, const GitKeys *wanted)
{
    const char *modules = strstr(copy->git_folder, "/.git/modules/");
    const GitKey *key = git_keys_find(wanted, "core.worktree");
    if (modules == NULL || key == NULL || key->values.count != 1 || **key->values.items == '\0')
        return NULL;
    autofree char *joined = path_join(copy->git_folder, *key->values.items + 1);
    autofree char *clean = path_clean(joined);
    autofree char *real = file_real_path(joined);
    return text_equal(real, clean)
               ? xstrndup(copy->git_folder, (size_t)(modules - copy->git_folder))
               : NULL;
}

static char *describe(const GitKey *key)
{
    Buffer text = {0};
    buffer_printf(&text, "%.*s", MAX_NOTE_BYTES, key->name);
    for (size_t i = 0; i < key->values.count && text.length < MAX_NOTE_BYTES; i++)
        buffer_printf(&text, "%s%.*s", i > 0 ? ", " : "", MAX_NOTE_BYTES, key->values.items[i]);
    if (key->values.count == 0)
        buffer_printf(&text, " (%s)", _("removed"));
    return buffer_finish(&text);
}

/* Such a file has no cover while git ignores it, so the extension waits until no sandbox runs. */
static bool awaits_worktree_files(const GitCopy *copy, const Merge *merge)
{
    return git_keys_find(&merge->wanted, WORKTREE_EXTENSION) != NULL &&
           git_keys_find(&merge->real.keys, WORKTREE_EXTENSION) == NULL &&
           has_harmless_worktree_files(copy);
}

/* The base follows at once, because the copy may be locked and stay as it is. */
static bool carry_over(GitCopy *copy, Merge *merge, GitSyncMode mode)
{
    autofree char *superproject = superproject_of(copy, &merge->wanted);
    const GitPlace place = {copy->git_folder, superproject, config_file_is_per_worktree(copy),
                            mode == GIT_SYNC_ALONE && awaits_worktree_files(copy, merge)};
    autoedit edit = git_edit_begin(merge->real.text);
    autokeys redirecting = {0};
    if (!git_allowlist_apply(&place, &merge->wanted, &edit, &redirecting) || edit.writes.count == 0)
        return true;
    if (!config_file_write_real(copy, merge->real.text, &edit))
        return false;
    EACH(key, &redirecting) {
        autofree char *change = describe(key);
        git_copy_note(copy, _("this can send your next push or fetch elsewhere: %s"), change);
    }
    AUTO(version_free) Version before = merge->real;
    merge->real = (Version){.text = buffer_finish(&edit.text)};
    if (!git_keys_read(merge->real.text, &merge->real.keys))
        return false;
    autokeys carried = git_keys_changes(&before.keys, &merge->real.keys);
    autokeys missing = {0};
    EACH(key, &carried)
        if (!git_keys_have(&merge->base.keys, key))
            git_keys_add(&missing, key);
    autofree char *base = git_edit_text(copy->base, &missing);
    git_copy_set_base(copy, base ? base : copy->base);
    return true;
}

/* A program that rewrites the copy empties it first, and that is not meant as a removal. */
static bool is_sound(Version *inside, const GitKeys *base)
{
    const char *first = "core.repositoryformatversion";
    return inside->text != NULL && git_keys_read(inside->text, &inside->keys) &&
           (git_keys_find(base, first) == NULL || git_keys_find(&inside->keys, first) != NULL);
}

typedef enum {
    MERGED,
    REAL_IS_BROKEN,
    INSIDE_IS_BROKEN
} Outcome;

/* Takes the remembered copy, with what this one has beyond the real file. Nothing is removed. */
static void recover_unmarked(const GitCopy *copy, Merge *merge)
{
    AUTO(version_free) Version last = {.text = config_file_read_remembered(copy)};
    if (!is_sound(&last, &merge->base.keys) || !config_file_is_marked(last.text))
        return;
    autokeys added = {0};
    EACH(key, &merge->inside.keys)
        if (!git_keys_have(&merge->real.keys, key) && !git_keys_have(&merge->base.keys, key))
            git_keys_add(&added, key);
    autokeys earlier = git_keys_join(&merge->base.keys, &last.keys);
    git_keys_free(&merge->inside.keys);
    merge->inside.keys = git_keys_join(&earlier, &added);
}

static Outcome merge_versions(const GitCopy *copy, Merge *merge)
{
    if (!git_keys_read(copy->base, &merge->base.keys))
        git_keys_free(&merge->base.keys);
    if (!is_sound(&merge->inside, &merge->base.keys))
        return INSIDE_IS_BROKEN;
    if (!is_sound(&merge->real, &merge->base.keys))
        return REAL_IS_BROKEN;
    if (!config_file_is_marked(merge->inside.text))
        recover_unmarked(copy, merge);
    merge->wanted = git_keys_merge(&merge->base.keys, &merge->inside.keys, &merge->real.keys,
                                   &merge->overruled);
    return MERGED;
}

static bool start_anew(GitCopy *copy, const char *real, size_t length)
{
    free(git_copy_put_aside(copy));
    if (!config_file_replace_inside(copy, real, length))
        return false;
    git_copy_set_base(copy, real);
    return true;
}

/* git reads some files that we do not, such as one with a NUL in it. They are only copied. */
static bool copy_unparsed(GitCopy *copy, GitSyncMode mode)
{
    size_t length = 0;
    autofree char *bytes =
        beneath_read(copy->folder, path_name(copy->path), GIT_MAX_CONFIG_BYTES, &length);
    errno = EILSEQ;
    return bytes != NULL && mode == GIT_SYNC_START && start_anew(copy, bytes, length);
}

static bool replace_broken(GitCopy *copy, const Merge *merge)
{
    autofree char *aside = git_copy_put_aside(copy);
    if (access(aside, F_OK) == 0)
        git_copy_note(copy, _("the sandbox's copy was broken, and has been moved to %s"), aside);
    return start_anew(copy, merge->real.text, strlen(merge->real.text));
}

static bool update_inside(GitCopy *copy, const Merge *merge, const GitKeys *inside_only)
{
    if (!git_keys_equal(&merge->wanted, &merge->inside.keys) ||
        !config_file_is_marked(merge->inside.text)) {
        autofree char *text = git_edit_text(merge->real.text, inside_only);
        if (text == NULL || !config_file_write_inside(copy, merge->inside.text, text))
            return false;
    }
    EACH(key, &merge->overruled) {
        autofree char *change = describe(key);
        git_copy_note(copy, _("a change from outside has replaced this one from inside: %s"),
                      change);
    }
    git_copy_set_base(copy, merge->real.text);
    return true;
}

static bool sync_config(GitCopy *copy, GitSyncMode mode, GitKeys *inside_only)
{
    AUTO(merge_free) Merge merge = {.real.text = config_file_read_real(copy)};
    const char *real = merge.real.text;
    if (real == NULL)
        return errno == EILSEQ ? copy_unparsed(copy, mode) : errno == ENOENT;
    config_file_break_stale_locks(copy);
    if (copy->base == NULL)
        return start_anew(copy, real, strlen(real));
    merge.inside.text = config_file_read_inside(copy);
    if (config_file_is_marked(merge.inside.text))
        config_file_remember(copy->store->config, copy->store->bases, copy->name);
    if (config_file_is_copy_of(merge.inside.text, copy->base)) {
        if (!text_equal(real, copy->base) &&
            !config_file_write_inside(copy, merge.inside.text, real))
            return false;
        git_copy_set_base(copy, real);
        return true;
    }
    const Outcome outcome = merge_versions(copy, &merge);
    if (outcome == INSIDE_IS_BROKEN && mode == GIT_SYNC_START)
        return replace_broken(copy, &merge);
    if (outcome != MERGED) {
        errno = outcome == REAL_IS_BROKEN ? EILSEQ : EBADMSG;
        return false;
    }
    const bool carried = mode == GIT_SYNC_INWARDS || carry_over(copy, &merge, mode);
    const int cause = errno;
    autokeys remaining = git_keys_changes(&merge.real.keys, &merge.wanted);
    if (!update_inside(copy, &merge, &remaining))
        return false;
    EACH(key, &remaining)
        if (!text_equal(key->name, WORKTREE_EXTENSION) || !awaits_worktree_files(copy, &merge))
            git_keys_add(inside_only, key);
    errno = cause;
    return carried;
}

static void list_config(const GitCopy *copy, GitChanges *changes)
{
    AUTO(merge_free)
    Merge merge = {.real.text = config_file_read_real(copy),
                   .inside.text = config_file_read_inside(copy)};
    if (merge_versions(copy, &merge) != MERGED)
        return;
    autokeys inside_only = git_keys_changes(&merge.real.keys, &merge.wanted);
    EACH(key, &inside_only)
        git_changes_add(changes, key, &merge.real.keys);
}

static bool adopt_key(const GitCopy *copy, const GitChange *change)
{
    AUTO(version_free) Version real = {.text = config_file_read_real(copy)};
    GitKey key = change->key;
    if (real.text == NULL)
        return false;
    autoedit edit = git_edit_begin(real.text);
    errno = ESTALE;
    if (!git_keys_read(real.text, &real.keys) ||
        !git_keys_have(&real.keys, &(GitKey){key.name, .values = change->outside}))
        return false;
    errno = EILSEQ;
    return git_edit_change(&edit, &(GitKeys){&key, 1}) &&
           config_file_write_real(copy, real.text, &edit);
}

static bool discard_key(const GitCopy *copy, const GitChange *change)
{
    AUTO(version_free) Version inside = {.text = config_file_read_inside(copy)};
    GitKey key = {change->key.name, .values = change->outside};
    errno = ESTALE;
    if (inside.text == NULL || !git_keys_read(inside.text, &inside.keys) ||
        !git_keys_have(&inside.keys, &change->key))
        return false;
    autofree char *text = git_edit_text(inside.text, &(GitKeys){&key, 1});
    return text != NULL && config_file_write_inside(copy, inside.text, text);
}

const GitCopyKind git_config_copy = {sync_config, list_config, adopt_key, discard_key};

void git_config_copy_finish(GitCopy *copy)
{
    autofree char *inside = config_file_read_inside(copy);
    autokeys inside_only = {0};
    if (inside != NULL && copy->base != NULL && !config_file_is_copy_of(inside, copy->base) &&
        sync_config(copy, GIT_SYNC_ALONE, &inside_only) && !git_copy_save(copy))
        return;
    config_file_tidy_real(copy);
}
