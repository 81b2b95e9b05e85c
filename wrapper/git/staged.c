#include "wrapper/git/staged.h"

#include <time.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config.h"
#include "wrapper/git/index.h"
#include "wrapper/git/repository.h"

enum {
    MAX_INDEX_BYTES = 512 << 20,
    SHA1_BYTES = 20,
    SHA256_BYTES = 32
};

Staged staged_open(const char *root)
{
    autofree char *elsewhere = git_read_pointer(root, ".git");
    autofree char *folder = elsewhere ? steal(&elsewhere) : path_join(root, ".git");
    Staged staged = {root, path_join(folder, "index"), .first = -1, .since = time(NULL)};
    if (stat(staged.index, &staged.as_opened) == 0 && S_ISREG(staged.as_opened.st_mode))
        staged.first = open(staged.index, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    /* Without submodules, an unchanged index need not be read, however large it is. */
    autofree char *modules = path_join(root, ".gitmodules");
    staged.stamp = access(modules, F_OK) == 0 ? NULL : file_stamp(&staged.as_opened);
    return staged;
}

static size_t hash_length_in(const char *folder)
{
    autofree char *common = git_read_pointer(folder, "commondir");
    autolist settings = git_read_config(common ? common : folder);
    return text_equal(list_value(&settings, "extensions.objectformat"), "sha256") ? SHA256_BYTES
                                                                                  : SHA1_BYTES;
}

/* False unless `links` has them all, those of a split index's shared part too. */
static bool add_links(const char *index, const char *bytes, size_t length, List *links)
{
    autofree char *folder = path_parent(index);
    const size_t hash_length = hash_length_in(folder);
    autofree char *shared = NULL;
    if (bytes == NULL ||
        !git_index_links((const unsigned char *)bytes, length, hash_length, links, &shared))
        return false;
    autofree char *path = shared ? path_join(folder, shared) : NULL;
    autofree char *more = path ? file_read(path, MAX_INDEX_BYTES, &length) : NULL;
    return shared == NULL || (more != NULL && git_index_links((const unsigned char *)more, length,
                                                              hash_length, links, NULL));
}

static bool was_staged_before(const Staged *staged, const char *link)
{
    autolist links = {0};
    struct stat now;
    size_t length = 0;
    if (staged->first < 0 || fstat(staged->first, &now) != 0 ||
        now.st_mtime != staged->as_opened.st_mtime || now.st_size != staged->as_opened.st_size ||
        lseek(staged->first, 0, SEEK_SET) != 0)
        return false;
    autofree char *bytes = file_read_descriptor(staged->first, MAX_INDEX_BYTES, &length);
    add_links(staged->index, bytes, length, &links);
    return list_has(&links, link);
}

static bool is_suspect(const Staged *staged, const Scope *scope, const char *link)
{
    autofree char *dot_git = xasprintf("%s/%s/.git", staged->root, link);
    autofree char *config = path_join(dot_git, "config");
    struct stat status;
    if (lstat(dot_git, &status) != 0 ||
        !zone_is_writable(scope_decide(scope, S_ISDIR(status.st_mode) ? config : dot_git).zone))
        return false;
    return (S_ISDIR(status.st_mode) && lstat(config, &status) != 0) ||
           status.st_ctime >= staged->since || !was_staged_before(staged, link);
}

void staged_scan(Staged *staged, const Scope *scope, bool is_last, List *repositories)
{
    struct stat status = {0};
    const bool absent = stat(staged->index, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
    autofree char *stamp = file_stamp(&status);
    autofree char *first_stamp = file_stamp(&staged->as_opened);
    const bool touched = !text_equal(stamp, first_stamp);
    if (!text_equal(stamp, staged->stamp) || (is_last && touched)) {
        size_t length = 0;
        autofree char *bytes = file_read(staged->index, MAX_INDEX_BYTES, &length);
        free(staged->stamp);
        list_free(&staged->links);
        staged->stamp = steal(&stamp);
        if (!absent && !add_links(staged->index, bytes, length, &staged->links) && touched)
            list_add(repositories, staged->index);
    }
    EACH(link, &staged->links)
        if (is_suspect(staged, scope, *link))
            list_take(repositories, xasprintf("%s/%s", staged->root, *link));
}

void staged_close(Staged *staged)
{
    free(staged->index);
    free(staged->stamp);
    close_descriptor(&staged->first);
    list_free(&staged->links);
}
