#include "wrapper/git/folder.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/config.h"

enum {
    MAX_INDEX_BYTES = 512 << 20,
    EOIE_BYTES = 32,
    SHA1_BYTES = 20,
    SHA256_BYTES = 32
};

List git_read_settings(const char *path)
{
    autofree char *text = file_read(path, GIT_MAX_CONFIG_BYTES, NULL);
    return git_config_parse(text ? text : "");
}

List git_read_config(const char *git_folder)
{
    autofree char *path = path_join(git_folder, "config");
    return git_read_settings(path);
}

bool git_is_absent(const char *path)
{
    struct stat status;
    return lstat(path, &status) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

bool git_folder_has(const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    return !git_is_absent(path);
}

char *git_read_plain(const char *path, size_t limit)
{
    struct stat status;
    size_t length = 0;
    autofree char *text = lstat(path, &status) == 0 && S_ISREG(status.st_mode)
                              ? file_read(path, limit, &length)
                              : NULL;
    return text != NULL && strlen(text) == length ? steal(&text) : NULL;
}

/* This has to read it exactly as git does, which takes a line break within it for part of a name.
 */
char *git_read_pointer(const char *folder, const char *name)
{
    autofree char *path = path_join(folder, name);
    autofree char *text = git_read_plain(path, PATH_MAX);
    const char *prefix = text_equal(name, ".git") ? "gitdir: " : "";
    if (text == NULL || !text_starts(text, prefix))
        return NULL;
    for (size_t end = strlen(text); end > 0 && strchr("\r\n", text[end - 1]) != NULL;)
        text[--end] = '\0';
    return path_join(folder, text + strlen(prefix));
}

char *git_folder_of(const char *root)
{
    char *elsewhere = git_read_pointer(root, ".git");
    return elsewhere ? elsewhere : path_join(root, ".git");
}

/*
 * With an EOIE extension at its end, git reads an index by a table of offsets, which could lead to
 * entries that we do not see. git writes one only if the configuration says so.
 */
static bool has_unexpected_offsets(int fd, size_t hash_length, const List *settings)
{
    char signature[4];
    struct stat status;
    return fstat(fd, &status) == 0 &&
           pread(fd, signature, sizeof signature,
                 status.st_size - EOIE_BYTES - (off_t)hash_length) > 0 &&
           memcmp(signature, "EOIE", sizeof signature) == 0 &&
           list_value(settings, "index.threads") == NULL &&
           list_value(settings, "index.recordendofindexentries") == NULL;
}

/* Adds to `links`, or calls `visit` with it if that is not NULL. */
static bool read_index(const char *git_folder, const char *name, GitVisit *visit, void *links,
                       char **shared)
{
    autofree char *path = path_join(git_folder, name);
    const int fd = file_open_regular(path, MAX_INDEX_BYTES);
    FILE *index = fd >= 0 ? fdopen(fd, "r") : NULL;
    if (index == NULL)
        return shared != NULL && (errno == ENOENT || errno == ENOTDIR);
    autofree char *common = git_read_pointer(git_folder, "commondir");
    autolist settings = git_read_config(common ? common : git_folder);
    const size_t hash_length =
        list_has(&settings, "extensions.objectformat=sha256") ? SHA256_BYTES : SHA1_BYTES;
    const bool complete = (visit ? git_index_entries(index, hash_length, visit, links, shared)
                                 : git_index_links(index, hash_length, links, shared)) &&
                          !has_unexpected_offsets(fd, hash_length, &settings);
    fclose(index);
    return complete;
}

bool git_read_links(const char *git_folder, List *links)
{
    autofree char *shared = NULL;
    const bool complete = read_index(git_folder, "index", NULL, links, &shared);
    return (shared == NULL || read_index(git_folder, shared, NULL, links, NULL)) && complete;
}

void git_read_entries(const char *git_folder, GitVisit *visit, void *context)
{
    autofree char *shared = NULL;
    read_index(git_folder, "index", visit, context, &shared);
    if (shared != NULL)
        read_index(git_folder, shared, visit, context, NULL);
}

bool git_is_content_folder(const char *name)
{
    static const char *const names[] = {"objects", "refs", "logs", "lfs", "rr-cache", "worktrees"};
    return TEXT_AMONG(name, names);
}
