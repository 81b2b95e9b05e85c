#include "wrapper/git/search.h"

#include <dirent.h>
#include <strings.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/git/folder.h"

typedef struct {
    GitSearchVisit *visit;
    void *context;
    size_t names_left;
    List queue;
} Search;

static void search_folder(Search *search, const char *path)
{
    DIR *folder = opendir(path);
    if (folder == NULL) {
        if (errno == EACCES && access(path, X_OK) == 0)
            search->visit(search->context, GIT_FOUND_UNLISTABLE, path);
        return;
    }
    bool has_head = false;
    bool has_refs = false;
    for (const struct dirent *entry; search->names_left > 0 && (entry = readdir(folder)) != NULL;
         search->names_left--) {
        const char *name = entry->d_name;
        struct stat status;
        has_head |= strcasecmp(name, "HEAD") == 0;
        has_refs |= strcasecmp(name, "refs") == 0;
        if (strcasecmp(name, ".git") == 0)
            search->visit(search->context, GIT_FOUND_WORK_TREE, path);
        else if (!text_equal(name, ".") && !text_equal(name, "..") &&
                 (entry->d_type == DT_DIR ||
                  (entry->d_type == DT_UNKNOWN &&
                   fstatat(dirfd(folder), name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
                   S_ISDIR(status.st_mode))))
            list_take(&search->queue, path_join(path, name));
    }
    closedir(folder);
    if ((has_head && (git_folder_has(path, "objects") || git_folder_has(path, "commondir"))) ||
        (has_refs && (git_folder_has(path, "config") || git_folder_has(path, "objects"))))
        search->visit(search->context, GIT_FOUND_GIT_FOLDER, path);
}

void git_search(const char *top, size_t max_names, GitSearchVisit *visit, void *context)
{
    Search search = {visit, context, .names_left = max_names};
    list_add(&search.queue, top);
    for (size_t i = 0; i < search.queue.count && search.names_left > 0; i++)
        search_folder(&search, search.queue.items[i]);
    list_free(&search.queue);
}
