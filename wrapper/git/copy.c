#include "wrapper/git/copy.h"

#include <dirent.h>
#include <inttypes.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/beneath.h"

#define FORMAT "1"

enum {
    MAX_BASE_BYTES = 16 << 20,
    MAX_UNTOLD = 20
};

/* A base's file has these, each with a NUL behind it. */
enum {
    FIELD_FORMAT,
    FIELD_PATH,
    FIELD_BIRTH,
    FIELD_NAMED,
    FIELD_UNTOLD,
    FIELD_BASE,
    FIELD_COUNT
};

/* The sandbox may have closed it with chmod. */
static int open_part(int store, const char *name)
{
    const int folder = beneath_open_folder(store, name, false);
    struct stat status;
    if (folder >= 0 && fstat(folder, &status) == 0 && (status.st_mode & S_IRWXU) == S_IRWXU)
        return folder;
    close_descriptor(&(int){folder});
    unlinkat(store, name, 0);
    mkdirat(store, name, 0700);
    (void)!fchmodat(store, name, 0700, AT_SYMLINK_NOFOLLOW);
    return beneath_open_folder(store, name, false);
}

bool git_store_open(const char *path, GitStore *store)
{
    *store = (GitStore){xstrdup(path), -1, -1, -1};
    autoclose int top = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return top >= 0 && (store->bases = open_part(top, GIT_STORE_BASES)) >= 0 &&
           beneath_exclude_others(store->bases) &&
           (store->config = open_part(top, GIT_STORE_CONFIG)) >= 0 &&
           (store->hooks = open_part(top, GIT_STORE_HOOKS)) >= 0;
}

void git_store_close(GitStore *store)
{
    if (store->path == NULL)
        return;
    free(store->path);
    close_descriptor(&store->config);
    close_descriptor(&store->hooks);
    close_descriptor(&store->bases);
}

static bool split_fields(const char *bytes, size_t length, const char *fields[FIELD_COUNT])
{
    size_t at = 0;
    size_t count = 0;
    for (; bytes != NULL && count < FIELD_COUNT && at < length; at += strlen(bytes + at) + 1)
        fields[count++] = bytes + at;
    return count == FIELD_COUNT && at == length && text_equal(fields[FIELD_FORMAT], FORMAT);
}

List git_store_paths(const GitStore *store)
{
    autofree char *folder = path_join(store->path, GIT_STORE_BASES);
    autolist names = folder_list(folder, DT_REG);
    List paths = {0};
    EACH(name, &names) {
        const char *fields[FIELD_COUNT];
        size_t length = 0;
        autofree char *bytes =
            strchr(*name, '.') ? NULL : beneath_read(store->bases, *name, MAX_BASE_BYTES, &length);
        if (split_fields(bytes, length, fields))
            list_add(&paths, fields[FIELD_PATH]);
    }
    list_sort(&paths);
    return paths;
}

bool git_copy_is_of_hooks(const char *path)
{
    return text_ends(path, "/hooks");
}

char *git_copy_location(const char *store, const char *path)
{
    return xasprintf("%s/%s/%016" PRIx64, store,
                     git_copy_is_of_hooks(path) ? GIT_STORE_HOOKS : GIT_STORE_CONFIG,
                     text_hash(path));
}

static char *birth_of(const GitCopy *copy)
{
    autofree char *birth = file_birth(copy->git_folder);
    struct stat status;
    return *birth != '\0' || fstat(copy->folder, &status) != 0
               ? steal(&birth)
               : xasprintf("%ju", (uintmax_t)status.st_ino);
}

bool git_copy_open(GitStore *store, const char *path, GitCopy *copy)
{
    autofree char *location = git_copy_location("", path);
    *copy =
        (GitCopy){store, xstrdup(path), path_parent(path), .name = xstrdup(path_name(location))};
    copy->folder = beneath_open_folder(AT_FDCWD, copy->git_folder, false);
    if (copy->folder < 0)
        return false;
    copy->birth = birth_of(copy);
    copy->saved = beneath_read(store->bases, copy->name, MAX_BASE_BYTES, &copy->saved_length);
    const char *fields[FIELD_COUNT];
    if (split_fields(copy->saved, copy->saved_length, fields) &&
        text_equal(fields[FIELD_PATH], path) && text_equal(fields[FIELD_BIRTH], copy->birth)) {
        copy->base = xstrdup(fields[FIELD_BASE]);
        copy->named = list_split(fields[FIELD_NAMED], " ");
        copy->untold = list_split(fields[FIELD_UNTOLD], "\n");
    }
    return true;
}

void git_copy_note(GitCopy *copy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    autofree char *sentence = xvasprintf(format, arguments);
    va_end(arguments);
    if (copy->untold.count < MAX_UNTOLD)
        list_take(&copy->untold, text_escape(sentence));
    else
        list_add_new(&copy->untold, _("more has changed than can be named here"));
}

void git_copy_set_base(GitCopy *copy, const char *text)
{
    char *old = copy->base;
    copy->base = xstrdup(text);
    free(old);
}

bool git_copy_save(GitCopy *copy)
{
    if (copy->base == NULL)
        return true;
    autofree char *named = list_join(&copy->named, " ");
    autofree char *untold = list_join(&copy->untold, "\n");
    const char *const fields[FIELD_COUNT] = {FORMAT, copy->path, copy->birth,
                                             named,  untold,     copy->base};
    autobuffer bytes = {0};
    for (size_t i = 0; i < FIELD_COUNT; i++)
        buffer_append(&bytes, fields[i], strlen(fields[i]) + 1);
    if (copy->saved != NULL && bytes.length == copy->saved_length &&
        memcmp(bytes.data, copy->saved, bytes.length) == 0)
        return true;
    const int bases = copy->store->bases;
    autoclose int fd = beneath_create(bases, ".new", bytes.data, bytes.length, 0600);
    return fd >= 0 && renameat(bases, ".new", bases, copy->name) == 0;
}

char *git_copy_put_aside(const GitCopy *copy)
{
    char *aside = xasprintf("%s/" GIT_STORE_BASES "/%s.old", copy->store->path, copy->name);
    struct stat status;
    if (fstatat(copy->store->config, copy->name, &status, AT_SYMLINK_NOFOLLOW) != 0)
        return aside;
    /* Moving a folder takes the right to write it. */
    if (S_ISDIR(status.st_mode))
        (void)!fchmodat(copy->store->config, copy->name, 0700, AT_SYMLINK_NOFOLLOW);
    if (file_remove_tree(aside))
        renameat(copy->store->config, copy->name, copy->store->bases, path_name(aside));
    return aside;
}

void git_copy_close(GitCopy *copy)
{
    if (copy->path == NULL)
        return;
    free(copy->path);
    free(copy->git_folder);
    close_descriptor(&copy->folder);
    free(copy->name);
    free(copy->birth);
    free(copy->base);
    list_free(&copy->named);
    list_free(&copy->untold);
    free(copy->saved);
}

void git_changes_add(GitChanges *changes, const GitKey *key, const GitKeys *outside)
{
    GitChange change = {.key = {xstrdup(key->name), .order = key->order}};
    const GitKey *real = git_keys_find(outside, key->name);
    list_extend(&change.key.values, &key->values);
    if (real != NULL)
        list_extend(&change.outside, &real->values);
    PUSH(changes, change);
}

void git_change_free(GitChange *change)
{
    free(change->key.name);
    list_free(&change->key.values);
    list_free(&change->outside);
    buffer_free(&change->content);
}
