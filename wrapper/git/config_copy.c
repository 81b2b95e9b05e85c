#include "wrapper/git/config_copy.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/system.h"
#include "wrapper/git/allowlist.h"
#include "wrapper/git/beneath.h"
#include "wrapper/git/folder.h"

#define WORKTREE_FILE "config.worktree"
/*
 * When git outside replaces the real file, that shows inside until the guard has covered it again.
 * A git inside may then read it, and write its change over the copy. Such a copy lacks this line.
 */
#define MARK "# This is the sandbox's copy. See: scopeshelf why .git/config\n"
#define WORKTREE_EXTENSION "extensions.worktreeconfig"
#define LAST_MARKED "%s.last"

enum {
    MAX_GROWN_BYTES = GIT_MAX_CONFIG_BYTES / 4 * 3, /* a sandbox must not make a start fail */
    STALE_LOCK_SECONDS = 10,
    FOREVER = INT_MAX,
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

static bool is_per_worktree(const GitCopy *copy)
{
    return text_equal(path_name(copy->path), WORKTREE_FILE);
}

static char *read_real(const GitCopy *copy)
{
    char *text = beneath_read(copy->folder, path_name(copy->path), GIT_MAX_CONFIG_BYTES, NULL);
    return text == NULL && errno == ENOENT && is_per_worktree(copy) ? xstrdup("") : text;
}

static char *read_inside(const GitCopy *copy)
{
    return beneath_read(copy->store->config, copy->name, GIT_MAX_CONFIG_BYTES, NULL);
}

static bool is_copy_of(const char *inside, const char *real)
{
    return inside != NULL && text_starts(inside, MARK) &&
           text_equal(inside + strlen(MARK), text_without_bom(real));
}

/* `text` with these changes, or NULL. */
static char *changed_text(const char *text, const GitKeys *changes)
{
    autoedit edit = git_edit_begin(text);
    edit.is_unseen = true;
    errno = EINVAL;
    return git_edit_change(&edit, changes) ? git_edit_tidy(edit.text.data) : NULL;
}

/* The keys of `weaker` that `stronger` lacks, and all of that. */
static GitKeys join_keys(const GitKeys *weaker, const GitKeys *stronger)
{
    GitKeys joined = {0};
    EACH(key, weaker)
        if (git_keys_find(stronger, key->name) == NULL)
            git_keys_add(&joined, key);
    EACH(key, stronger)
        git_keys_add(&joined, key);
    git_keys_sort(&joined);
    return joined;
}

/* Writes `result`: the remembered version, with the further keys of one without the mark. */
static bool join_to_last(int bases, const char *name, const char *text, const char *result)
{
    AUTO(version_free)
    Version last = {.text = beneath_read(bases, name, GIT_MAX_CONFIG_BYTES, NULL)};
    autokeys keys = {0};
    if (last.text == NULL || !git_keys_read(last.text, &last.keys) || !git_keys_read(text, &keys))
        return false;
    autokeys joined = join_keys(&keys, &last.keys);
    autokeys added = git_keys_changes(&last.keys, &joined);
    autofree char *both = added.count > 0 ? changed_text(last.text, &added) : NULL;
    autoclose int fd = both ? beneath_create(bases, result, both, strlen(both), 0600) : -1;
    return fd >= 0;
}

void git_config_copy_remember(int copies, int bases, const char *name)
{
    autofree char *last = xasprintf(LAST_MARKED, name);
    autofree char *link = xasprintf("%s.%jd", last, (intmax_t)clock_microseconds());
    struct stat now;
    struct stat known;
    if (fstatat(copies, name, &now, AT_SYMLINK_NOFOLLOW) != 0 ||
        (fstatat(bases, last, &known, AT_SYMLINK_NOFOLLOW) == 0 && file_is_same(&now, &known)) ||
        linkat(copies, name, bases, link, 0) != 0)
        return;
    autofree char *text = beneath_read(bases, link, GIT_MAX_CONFIG_BYTES, NULL);
    if (text != NULL && (text_starts(text, MARK) || join_to_last(bases, last, text, link)))
        renameat(bases, link, bases, last);
    unlinkat(bases, link, 0);
}

static bool try_again(void)
{
    errno = EAGAIN;
    return false;
}

static bool replace_inside(const GitCopy *copy, const char *text, size_t length)
{
    const GitStore *store = copy->store;
    const char *start = text_without_bom(text);
    autobuffer marked = {0};
    buffer_add(&marked, text_starts(start, MARK) ? "" : MARK);
    buffer_append(&marked, start, length - (size_t)(start - text));
    autoclose int fd = beneath_create(store->bases, ".copy", marked.data, marked.length, 0600);
    if (fd < 0 || renameat(store->bases, ".copy", store->config, copy->name) != 0)
        return false;
    git_config_copy_remember(store->config, store->bases, copy->name);
    return true;
}

/* Only if the copy still has the text `expected`. */
static bool write_inside(const GitCopy *copy, const char *expected, const char *text)
{
    if (!beneath_lock(copy->store->config, copy->name))
        return errno == EEXIST && try_again();
    autofree char *now = read_inside(copy);
    const bool written =
        text_equal(now, expected) ? replace_inside(copy, text, strlen(text)) : try_again();
    beneath_unlock(copy->store->config, copy->name);
    return written;
}

static bool carry_out(int fd, const GitEdit *edit)
{
    EACH(write, &edit->writes) {
        const off_t end = lseek(fd, 0, SEEK_END);
        if (lseek(fd, (off_t)write->offset, SEEK_SET) >= 0 &&
            file_write_all(fd, write->bytes, strlen(write->bytes)))
            continue;
        /* A full disk may have taken half a line. */
        const int cause = errno;
        errno = ftruncate(fd, end) == 0 ? cause : errno;
        return false;
    }
    return true;
}

/* Opens the real file, and keeps other scopeshelfs from it and from git's lock on it. */
static int open_real(const GitCopy *copy, int flags)
{
    int fd = openat(copy->folder, path_name(copy->path),
                    flags | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    if (fd >= 0 && !beneath_exclude_others(fd))
        close_descriptor(&fd);
    return fd;
}

static bool is_unchanged(const GitCopy *copy, int fd, const char *expected)
{
    struct stat opened;
    struct stat named;
    autofree char *now = read_real(copy);
    return fstat(fd, &opened) == 0 && S_ISREG(opened.st_mode) &&
           fstatat(copy->folder, path_name(copy->path), &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           file_is_same(&opened, &named) && text_equal(now, expected);
}

/* Only if the real file still has the text `expected`. */
static bool write_real(const GitCopy *copy, const char *expected, const GitEdit *edit)
{
    if (edit->text.length > MAX(MAX_GROWN_BYTES, strlen(expected))) {
        errno = EFBIG;
        return false;
    }
    autoclose int fd = open_real(copy, O_WRONLY | (is_per_worktree(copy) ? O_CREAT : 0));
    if (fd < 0 || !beneath_lock(copy->folder, path_name(copy->path)))
        return errno == EEXIST && try_again();
    const bool written = is_unchanged(copy, fd, expected) ? carry_out(fd, edit) : try_again();
    beneath_unlock(copy->folder, path_name(copy->path));
    return written;
}

static void break_stale_locks(const GitCopy *copy)
{
    beneath_break_lock(copy->store->config, copy->name, STALE_LOCK_SECONDS);
    autofree char *lock = xasprintf("%s.lock", path_name(copy->path));
    struct stat status;
    if (fstatat(copy->folder, lock, &status, AT_SYMLINK_NOFOLLOW) != 0 || !S_ISLNK(status.st_mode))
        return;
    autoclose int fd = open_real(copy, O_RDONLY);
    if (fd >= 0)
        beneath_break_lock(copy->folder, path_name(copy->path), FOREVER);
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
            folder >= 0 ? beneath_read(folder, WORKTREE_FILE, GIT_MAX_CONFIG_BYTES, NULL) : NULL;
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
    const GitPlace place = {copy->git_folder, superproject, is_per_worktree(copy),
                            mode == GIT_SYNC_ALONE && awaits_worktree_files(copy, merge)};
    autoedit edit = git_edit_begin(merge->real.text);
    autokeys redirecting = {0};
    if (!git_allowlist_apply(&place, &merge->wanted, &edit, &redirecting) || edit.writes.count == 0)
        return true;
    if (!write_real(copy, merge->real.text, &edit))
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
    autofree char *base = changed_text(copy->base, &missing);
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
    autofree char *name = xasprintf(LAST_MARKED, copy->name);
    AUTO(version_free)
    Version last = {.text = beneath_read(copy->store->bases, name, GIT_MAX_CONFIG_BYTES, NULL)};
    if (!is_sound(&last, &merge->base.keys) || !text_starts(last.text, MARK))
        return;
    autokeys added = {0};
    EACH(key, &merge->inside.keys)
        if (!git_keys_have(&merge->real.keys, key) && !git_keys_have(&merge->base.keys, key))
            git_keys_add(&added, key);
    autokeys earlier = join_keys(&merge->base.keys, &last.keys);
    git_keys_free(&merge->inside.keys);
    merge->inside.keys = join_keys(&earlier, &added);
}

static Outcome merge_versions(const GitCopy *copy, Merge *merge)
{
    if (!git_keys_read(copy->base, &merge->base.keys))
        git_keys_free(&merge->base.keys);
    if (!is_sound(&merge->inside, &merge->base.keys))
        return INSIDE_IS_BROKEN;
    if (!is_sound(&merge->real, &merge->base.keys))
        return REAL_IS_BROKEN;
    if (!text_starts(merge->inside.text, MARK))
        recover_unmarked(copy, merge);
    merge->wanted = git_keys_merge(&merge->base.keys, &merge->inside.keys, &merge->real.keys,
                                   &merge->overruled);
    return MERGED;
}

static bool start_anew(GitCopy *copy, const char *real, size_t length)
{
    free(git_copy_put_aside(copy));
    if (!replace_inside(copy, real, length))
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
        !text_starts(merge->inside.text, MARK)) {
        autofree char *text = changed_text(merge->real.text, inside_only);
        if (text == NULL || !write_inside(copy, merge->inside.text, text))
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
    AUTO(merge_free) Merge merge = {.real.text = read_real(copy)};
    const char *real = merge.real.text;
    if (real == NULL)
        return errno == EILSEQ ? copy_unparsed(copy, mode) : errno == ENOENT;
    break_stale_locks(copy);
    if (copy->base == NULL)
        return start_anew(copy, real, strlen(real));
    merge.inside.text = read_inside(copy);
    if (merge.inside.text != NULL && text_starts(merge.inside.text, MARK))
        git_config_copy_remember(copy->store->config, copy->store->bases, copy->name);
    if (is_copy_of(merge.inside.text, copy->base)) {
        if (!text_equal(real, copy->base) && !write_inside(copy, merge.inside.text, real))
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
    AUTO(merge_free) Merge merge = {.real.text = read_real(copy), .inside.text = read_inside(copy)};
    if (merge_versions(copy, &merge) != MERGED)
        return;
    autokeys inside_only = git_keys_changes(&merge.real.keys, &merge.wanted);
    EACH(key, &inside_only)
        git_changes_add(changes, key, &merge.real.keys);
}

static bool adopt_key(const GitCopy *copy, const GitChange *change)
{
    AUTO(version_free) Version real = {.text = read_real(copy)};
    GitKey key = change->key;
    if (real.text == NULL)
        return false;
    autoedit edit = git_edit_begin(real.text);
    errno = ESTALE;
    if (!git_keys_read(real.text, &real.keys) ||
        !git_keys_have(&real.keys, &(GitKey){key.name, .values = change->outside}))
        return false;
    errno = EILSEQ;
    return git_edit_change(&edit, &(GitKeys){&key, 1}) && write_real(copy, real.text, &edit);
}

static bool discard_key(const GitCopy *copy, const GitChange *change)
{
    AUTO(version_free) Version inside = {.text = read_inside(copy)};
    GitKey key = {change->key.name, .values = change->outside};
    errno = ESTALE;
    if (inside.text == NULL || !git_keys_read(inside.text, &inside.keys) ||
        !git_keys_have(&inside.keys, &change->key))
        return false;
    autofree char *text = changed_text(inside.text, &(GitKeys){&key, 1});
    return text != NULL && write_inside(copy, inside.text, text);
}

const GitCopyKind git_config_copy = {sync_config, list_config, adopt_key, discard_key};

static void replace_real(const GitCopy *copy, int old, const char *text)
{
    /* On macOS a program can outlive its sandbox, and would be able to write a new file here. */
    const int folder = system_selected() == SYSTEM_MACOS ? copy->store->bases : copy->folder;
    const char *name = "config.scopeshelf";
    struct stat status;
    if (fstat(old, &status) != 0 || status.st_nlink != 1)
        return;
    autoclose int fd = beneath_create(folder, name, text, strlen(text), 0600);
    if (fd < 0 || fchown(fd, status.st_uid, status.st_gid) != 0 ||
        fchmod(fd, status.st_mode & 0777) != 0 ||
        renameat(folder, name, copy->folder, path_name(copy->path)) != 0)
        unlinkat(folder, name, 0);
}

void git_config_copy_finish(GitCopy *copy)
{
    autofree char *inside = read_inside(copy);
    autokeys inside_only = {0};
    if (inside != NULL && copy->base != NULL && !is_copy_of(inside, copy->base) &&
        sync_config(copy, GIT_SYNC_ALONE, &inside_only) && !git_copy_save(copy))
        return;
    autofree char *text = read_real(copy);
    const bool is_needless = text != NULL && *text == '\0' && is_per_worktree(copy);
    autofree char *tidy = text && strstr(text, ";  ") ? git_edit_tidy(text) : NULL;
    if (!is_needless && (tidy == NULL || text_equal(tidy, text)))
        return;
    autoclose int fd = open_real(copy, O_RDONLY);
    if (fd < 0 || !beneath_lock(copy->folder, path_name(copy->path)))
        return;
    if (is_unchanged(copy, fd, text)) {
        if (is_needless)
            unlinkat(copy->folder, path_name(copy->path), 0);
        else
            replace_real(copy, fd, tidy);
    }
    beneath_unlock(copy->folder, path_name(copy->path));
}
