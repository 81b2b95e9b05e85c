#include "wrapper/host/staged.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/git.h"
#include "wrapper/host/gitindex.h"

enum {
    MOST_INDEX_BYTES = 512 << 20,
    MOST_SHARED = 8,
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
    /* Without submodules, an index that stays as it is has nothing to say, however large. */
    autofree char *modules = path_join(root, ".gitmodules");
    staged.stamp = access(modules, F_OK) == 0 ? NULL : file_stamp(&staged.as_opened);
    return staged;
}

/* Read with the wrong hash's length, an index gives paths that lead to no repository. */
static void add_links(const char *bytes, size_t length, List *links)
{
    List by_sha256 = {0};
    if (bytes == NULL)
        return;
    gitindex_links((const unsigned char *)bytes, length, SHA1_BYTES, links);
    gitindex_links((const unsigned char *)bytes, length, SHA256_BYTES, &by_sha256);
    list_extend(links, &by_sha256);
    list_free(&by_sha256);
}

static List read_links(const char *index)
{
    List links = {0};
    autofree char *folder = path_parent(index);
    autolist names = folder_list(folder, DT_UNKNOWN);
    size_t shared = 0;
    EACH(name, &names) {
        if (!text_equal(*name, "index") &&
            !(text_starts(*name, "sharedindex.") && shared++ < MOST_SHARED))
            continue;
        autofree char *path = path_join(folder, *name);
        size_t length = 0;
        autofree char *bytes = file_read(path, MOST_INDEX_BYTES, &length);
        add_links(bytes, length, &links);
    }
    return links;
}

static bool was_staged_before(const Staged *staged, const char *link)
{
    struct stat now;
    size_t length = 0;
    if (staged->first < 0 || fstat(staged->first, &now) != 0 ||
        now.st_mtime != staged->as_opened.st_mtime || now.st_size != staged->as_opened.st_size ||
        lseek(staged->first, 0, SEEK_SET) != 0)
        return false;
    autofree char *bytes = file_read_descriptor(staged->first, MOST_INDEX_BYTES, &length);
    autolist links = {0};
    add_links(bytes, length, &links);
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

void staged_look(Staged *staged, const Scope *scope, List *repositories)
{
    struct stat status = {0};
    stat(staged->index, &status);
    autofree char *stamp = file_stamp(&status);
    if (!text_equal(stamp, staged->stamp)) {
        free(staged->stamp);
        list_free(&staged->links);
        staged->stamp = steal(&stamp);
        staged->links = read_links(staged->index);
    }
    EACH(link, &staged->links)
        if (**link != '\0' && is_suspect(staged, scope, *link))
            list_take(repositories, xasprintf("%s/%s", staged->root, *link));
}

void staged_close(Staged *staged)
{
    free(staged->index);
    free(staged->stamp);
    close_descriptor(&staged->first);
    list_free(&staged->links);
}
