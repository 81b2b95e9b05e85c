#include "wrapper/store/placed_file.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/settings/clean.h"

#define OPEN_FOLDER (O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC)

/* Opens the folder that holds `name`. With `create`, a folder replaces whatever is in the way. */
static int open_parent(int cache, const char *name, bool create)
{
    autolist names = list_split(name, "/");
    int folder = fcntl(cache, F_DUPFD_CLOEXEC, 0);
    for (size_t i = 0; folder >= 0 && i + 1 < names.count; i++) {
        autoclose int outer = folder;
        folder = openat(outer, names.items[i], OPEN_FOLDER);
        if (folder >= 0 || !create)
            continue;
        unlinkat(outer, names.items[i], 0);
        mkdirat(outer, names.items[i], 0700);
        folder = openat(outer, names.items[i], OPEN_FOLDER);
    }
    return folder;
}

/* The text of a regular file, the target of a link, or NULL. */
static char *content_of(int folder, const char *name, bool *is_link)
{
    char target[PATH_MAX] = "";
    *is_link = readlinkat(folder, name, target, sizeof target - 1) >= 0;
    if (*is_link || errno == ENOENT)
        return xstrdup(*is_link ? target : NULL);
    autoclose int fd = openat(folder, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 && S_ISREG(status.st_mode)
               ? file_read_descriptor(fd, SETTINGS_MAX_BYTES, NULL)
               : NULL;
}

static bool create(int folder, const char *name, const PlacedFile *file)
{
    if (file->target != NULL)
        return symlinkat(file->target, folder, name) == 0;
    autoclose int fd = openat(folder, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && file_write_all(fd, file->text, strlen(file->text));
}

static bool save(int cache, const PlacedFile *file)
{
    const char *wanted = file->target ? file->target : file->text;
    const char *name = strrchr(file->name, '/') ? path_name(file->name) : file->name;
    autoclose int folder = open_parent(cache, file->name, wanted != NULL);
    if (folder < 0)
        return wanted == NULL;
    bool is_link;
    autofree char *found = content_of(folder, name, &is_link);
    const bool is_ours = found != NULL && (is_link || text_starts(found, "# " CLEANED_MARK));
    if (wanted == NULL && is_ours)
        unlinkat(folder, name, 0);
    if (wanted == NULL || (text_equal(found, wanted) && is_link == (file->target != NULL)))
        return true;

    /* What was made inside, such as by `cargo login`, is set aside and not lost. */
    autofree char *aside = xasprintf("%s.replaced", name);
    autofree char *fresh = xasprintf("%s.new%d", name, getpid());
    if (!is_ours)
        renameat(folder, name, folder, aside);
    unlinkat(folder, fresh, 0);
    return create(folder, fresh, file) && renameat(folder, fresh, folder, name) == 0;
}

bool placed_files_save(const PlacedFiles *files, const char *cache, Error *error)
{
    autoclose int folder = open(cache, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    EACH(file, files) {
        if (save(folder, file))
            continue;
        const char *cause = translate_errno(errno);
        autofree char *path = path_join(cache, file->name);
        return fail(error, _("cannot create %s: %s"), path, cause);
    }
    return true;
}

void placed_files_free(PlacedFiles *files)
{
    EACH(file, files)
        free(file->name);
    free(files->items);
}
