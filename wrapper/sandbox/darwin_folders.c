#include "wrapper/sandbox/darwin_folders.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

char *folders_user_temp(void)
{
    char spelled[PATH_MAX] = "";
    const size_t size = confstr(_CS_DARWIN_USER_TEMP_DIR, spelled, sizeof spelled);
    char *real = size > 0 && size <= sizeof spelled ? file_real_path(spelled) : NULL;
    return real ? real : xstrdup("/private/var/tmp");
}

static bool cannot_create(const char *path, Error *error)
{
    return fail(error, _("cannot create %s: %s"), path, translate_errno(errno));
}

static bool create(Folders *folders, const char *path, Error *error)
{
    if (mkdir(path, 0700) != 0)
        return cannot_create(path, error);
    list_add(folders, path);
    return true;
}

static bool add_file(const char *folder, const Embedded *file, Error *error)
{
    autofree char *path = path_join(folder, file->name);
    autofree char *parent = path_parent(path);
    autoclose int fd = folder_create(parent) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                                    text_starts(file->text, "#!") ? 0500 : 0400)
                                             : -1;
    return (fd >= 0 && file_write_all(fd, file->text, strlen(file->text))) ||
           cannot_create(path, error);
}

static bool add_link(const char *path, const char *target, Error *error)
{
    autofree char *parent = path_parent(path);
    return (folder_create(parent) && symlink(target, path) == 0) || cannot_create(path, error);
}

bool folders_create(Folders *folders, const Scope *scope, const Session *session, Error *error)
{
    if (!create(folders, session->backend->temp, error) ||
        !create(folders, session->backend->session, error))
        return false;
    EACH(folder, &session->backend->more_temp) {
        autofree char *parent = path_parent(*folder);
        if (access(parent, F_OK) == 0 && !create(folders, *folder, error))
            return false;
    }
    EACH(file, &session->files)
        if (!add_file(session->backend->session, file, error))
            return false;

    EACH(link, &scope->links)
        if (path_below(link->path, session->backend->temp) &&
            !add_link(link->path, link->target, error))
            return false;
    autofree char *program = path_join(session->backend->session, SESSION_BINARY);
    return add_link(program, session->binary, error);
}

/*
 * macOS lets nobody remove a TemporaryItems in the user's temp folder, but goes by its path. Beside
 * the last folder is outside of that, on the same volume, and hidden from sandboxes.
 */
void folders_remove(Folders *folders)
{
    EACH(folder, folders) {
        autofree char *moved = xasprintf("%s.removed", folders->items[folders->count - 1]);
        /* A detached process can keep a folder from being removed. macOS clears it out later. */
        if (!file_remove_tree(rename(*folder, moved) == 0 ? moved : *folder))
            continue;
    }
    list_free(folders);
}
