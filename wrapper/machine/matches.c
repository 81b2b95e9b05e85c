#include "wrapper/machine/matches.h"

#include <dirent.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

/* A sandbox can plant a link, and must not get /bin/sh or the user's settings blocked with it. */
static void add_match(Matches *matches, const char *path, const Pattern *pattern)
{
    autofree char *real = file_real_path(path);
    struct stat status;
    if (real != NULL &&
        (path_below(real, pattern->root) ||
         (text_equal(path_name(real), path_name(path)) && stat(real, &status) == 0 &&
          S_ISREG(status.st_mode) && status.st_uid == geteuid())))
        PUSH(matches, (Match){xstrdup(path), pattern});
}

/* A sandbox could open such a folder again, so it is blocked as a whole. */
static void add_unsearchable(Matches *matches, const char *folder)
{
    struct stat status;
    if (matches->wants_socket || errno == ENOENT || errno == ENOTDIR || errno == ELOOP ||
        (lstat(folder, &status) == 0 && status.st_uid != geteuid() && access(folder, X_OK) != 0))
        return;
    EACH(pattern, matches->patterns) {
        if (!pattern->is_exception && path_within(folder, pattern->root)) {
            PUSH(matches, (Match){xstrdup(folder), pattern});
            return;
        }
    }
}

/* git's file monitor has its socket in .git. */
static bool is_searched(const Matches *matches, const char *name)
{
    return (matches->wants_socket && text_equal(name, ".git")) ||
           !patterns_prune(matches->patterns, name);
}

static void examine(Matches *matches, const char *path, int type, List *folders)
{
    struct stat status;
    if (type == DT_UNKNOWN && lstat(path, &status) == 0)
        type = IFTODT(status.st_mode);
    const Pattern *pattern =
        matches->wants_socket ? NULL : patterns_match(matches->patterns, path, type == DT_DIR);
    if (pattern != NULL)
        add_match(matches, path, pattern);
    else if (type == DT_SOCK && matches->wants_socket &&
             matches->wants_socket(matches->chooser, path))
        PUSH(matches, (Match){.path = xstrdup(path)});
    else if (type == DT_DIR && is_searched(matches, path_name(path)))
        list_add(folders, path);
}

static void search(Matches *matches, const char *folder, List *folders)
{
    const int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    /* Paths in the deepest folders would be too long to mount on. */
    const bool is_open =
        fd >= 0 && strlen(folder) < PATH_MAX - 2 * NAME_MAX && faccessat(fd, ".", X_OK, 0) == 0;
    DIR *stream = is_open ? fdopendir(fd) : NULL;
    if (stream == NULL) {
        errno = fd >= 0 ? EACCES : errno;
        close_descriptor(&(int){fd});
        add_unsearchable(matches, folder);
        return;
    }
    autobuffer path = {0};
    buffer_printf(&path, "%s/", folder);
    const size_t length = path.length;
    for (const struct dirent *entry;
         matches->count <= PATTERNS_MAX_MATCHES && (entry = readdir(stream)) != NULL;) {
        if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
            continue;
        path.length = length;
        buffer_add(&path, entry->d_name);
        examine(matches, path.data, entry->d_type, folders);
    }
    closedir(stream);
}

static void walk(Matches *matches, List *folders)
{
    for (size_t i = 0; i < folders->count && matches->count <= PATTERNS_MAX_MATCHES; i++) {
        if (matches->on_folder != NULL && !matches->on_folder(matches->context, folders->items[i]))
            return;
        search(matches, folders->items[i], folders);
    }
}

void matches_find(Matches *matches)
{
    autolist roots = {0};
    EACH(pattern, matches->patterns) {
        bool is_outermost = !pattern->is_exception;
        EACH(other, matches->patterns)
            is_outermost &= other->is_exception || !path_below(pattern->root, other->root);
        if (is_outermost)
            list_add_new(&roots, pattern->root);
    }
    walk(matches, &roots);
}

void matches_find_at(Matches *matches, const char *path)
{
    autolist folders = {0};
    examine(matches, path, DT_UNKNOWN, &folders);
    walk(matches, &folders);
}

void matches_free(Matches *matches)
{
    EACH(match, matches)
        free(match->path);
    free(matches->items);
    matches->items = NULL;
    matches->count = 0;
}

bool matches_refuse(Error *error)
{
    fail(error, _("the blocked patterns match more than %d paths"), PATTERNS_MAX_MATCHES);
    return advise(error, "%s", _("Block the folders that hold them, or narrow the patterns."));
}

bool survey_matches(const Patterns *patterns, Facts *facts, Error *error)
{
    AUTO(matches_free) Matches matches = {.patterns = patterns};
    matches_find(&matches);
    if (matches.count > PATTERNS_MAX_MATCHES)
        return matches_refuse(error);
    EACH(match, &matches)
        candidates_add(facts, match->path,
                       (Candidate){.zone = ZONE_BLOCKED,
                                   .purpose = PURPOSE_BLOCK,
                                   .origin = match->pattern->origin,
                                   .pattern = match->pattern->text});
    return true;
}
