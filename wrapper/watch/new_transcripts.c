#include "wrapper/watch/new_transcripts.h"

#include <dirent.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/machine/transcripts.h"
#include "wrapper/scope/state.h"

enum {
    MAX_BYTES = 512 << 20,
    MAX_DEPTH = 16,
    MAX_LOST = 20,
    NO_LINK = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC
};

/* Only Linux has private folders. */
static char *descriptor_path(int fd)
{
    return xasprintf("/proc/self/fd/%d", fd);
}

static bool has_content(int folder, const char *name, const char *bytes, size_t length)
{
    autofree char *path = xasprintf("/proc/self/fd/%d/%s", folder, name);
    size_t own_length;
    autofree char *own = file_read(path, length, &own_length);
    return own != NULL && own_length == length && memcmp(own, bytes, length) == 0;
}

/* A file that the machine has by now is never replaced. If it differs, the copy has failed. */
static bool copy_file(int source, int to, const char *name, size_t *bytes_left)
{
    size_t length;
    autofree char *bytes = file_read_descriptor(source, *bytes_left, &length);
    *bytes_left -= bytes ? length : *bytes_left;
    autofree char *draft = xasprintf(".scopeshelf-saving.%d", getpid());
    autoclose int copy =
        bytes ? openat(to, draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600) : -1;
    if (copy < 0)
        return false;
    const bool saved =
        file_write_all(copy, bytes, length) &&
        (linkat(to, draft, to, name, 0) == 0 || has_content(to, name, bytes, length));
    unlinkat(to, draft, 0);
    return saved;
}

/* Only files and folders are copied, and no file stays executable. */
static bool copy_tree(int from, int to, const char *name, int depth, size_t *bytes_left)
{
    autoclose int source = openat(from, name, NO_LINK);
    struct stat status;
    if (source < 0 || fstat(source, &status) != 0)
        return errno == ELOOP;
    if (!S_ISDIR(status.st_mode))
        return !S_ISREG(status.st_mode) || copy_file(source, to, name, bytes_left);
    if (depth == MAX_DEPTH || (mkdirat(to, name, 0700) != 0 && errno != EEXIST))
        return false;
    autoclose int target = openat(to, name, NO_LINK | O_DIRECTORY);
    autofree char *path = descriptor_path(source);
    autolist children = folder_list(path, DT_UNKNOWN);
    bool complete = true;
    EACH(child, &children)
        complete &= copy_tree(source, target, *child, depth + 1, bytes_left);
    return complete;
}

/* Such a folder is shared already, or has another use. */
static bool has_rule(const Scope *scope, const char *path)
{
    EACH(rule, &scope->rules)
        if (text_equal(rule->path, path))
            return true;
    return false;
}

/* A marker file is the sandbox's word, so it cannot claim a folder that is another project's. */
static bool may_fill(const Scope *scope, const Rule *parent, const char *path)
{
    if (naming_marker(parent->naming) == NULL || access(path, F_OK) != 0)
        return true;
    autolist own = transcripts_select(scope, parent->naming, parent->path);
    return list_has(&own, path_name(path));
}

static bool holds_a_file(const char *folder, int depth)
{
    autolist files = folder_list(folder, DT_REG);
    autolist folders = depth < MAX_DEPTH ? folder_list(folder, DT_DIR) : (List){0};
    bool found = files.count > 0;
    EACH(name, &folders) {
        autofree char *path = path_join(folder, *name);
        found = found || holds_a_file(path, depth + 1);
    }
    return found;
}

void new_transcripts_save(const Scope *scope, const char *path, int inside, List *lost)
{
    const Rule *parent = scope_decide(scope, path).rule;
    if (parent == NULL || parent->naming == NULL)
        return;
    autoresolved resolved = resolve_path(path);
    autoclose int outside = resolved.links.count == 0 ? open(path, NO_LINK | O_DIRECTORY) : -1;
    autofree char *folder = descriptor_path(inside);
    autolist names = folder_list(folder, DT_DIR);
    autolist own = transcripts_select(scope, parent->naming, folder);
    size_t bytes_left = MAX_BYTES;
    EACH(name, &names) {
        autofree char *source = path_join(folder, *name);
        autofree char *target = path_join(path, *name);
        if (has_rule(scope, target))
            continue;
        /* Where a marker names the project, a folder without the right one is only scratch. */
        const bool is_lost = list_has(&own, *name)
                                 ? !may_fill(scope, parent, target) ||
                                       !copy_tree(inside, outside, *name, 0, &bytes_left)
                                 : naming_marker(parent->naming) == NULL && holds_a_file(source, 0);
        if (is_lost && lost->count < MAX_LOST)
            list_add(lost, target);
    }
}
