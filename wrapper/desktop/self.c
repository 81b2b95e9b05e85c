#include "wrapper/desktop/self.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/store/taint_log.h"

#define SHARED_FOLDER "/usr/local/bin"

/* Prefers a link, because under Homebrew the real path has the version in it. */
static char *stable_path(const Machine *machine, const TaintLog *taint_log)
{
    for (const char *const *usual = usual_binary_links; *usual != NULL; usual++) {
        autofree char *link = path_join(machine->home, *usual);
        autofree char *real = file_real_path(link);
        if (text_equal(real, machine->binary) && !taint_is_on_file(taint_log, link))
            return steal(&link);
    }
    return xstrdup(machine->binary);
}

bool self_command(const Machine *machine, List *words, Error *error)
{
    for (const char *const *name = own_folder_variables; *name != NULL; name++) {
        const char *value = list_value(&machine->path_variables, *name);
        if (text_equal(value, list_value(&machine->default_paths, *name)))
            continue;
        list_add_new(words, "/usr/bin/env");
        list_take(words, xasprintf("%s=%s", *name, value));
    }
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_log_read(machine, &taint_log, error))
        return false;
    autofree char *program = stable_path(machine, &taint_log);
    /* env(1) would take a path with "=" in it for a variable. */
    if (words->count > 0 && strchr(program, '=') != NULL)
        LIST_ADD(words, "/bin/sh", "-c", "exec \"$0\" \"$@\"");
    list_add(words, program);

    EACH(word, words) {
        autofree char *shown = text_escape(*word);
        if (!text_equal(shown, *word))
            return fail(error, _("cannot pass on %s: it has a control character, or is not UTF-8"),
                        *word);
    }
    return true;
}

bool self_open_command(const Machine *machine, const char *launcher, List *words, Error *error)
{
    if (!self_command(machine, words, error))
        return false;
    LIST_ADD(words, "open", launcher);
    return true;
}

char *self_link_folder(const Machine *machine)
{
    struct stat status;
    const bool user_owns = stat(SHARED_FOLDER, &status) == 0 && status.st_uid == geteuid() &&
                           access(SHARED_FOLDER, W_OK) == 0;
    return user_owns ? xstrdup(SHARED_FOLDER) : path_join(machine->home, ".local/bin");
}

bool self_link(const Machine *machine, const char *link, Error *error)
{
    autofree char *real = file_real_path(link);
    struct stat status;
    if (lstat(link, &status) == 0 && !S_ISLNK(status.st_mode)) {
        if (text_equal(real, machine->binary))
            return true;
        fail(error, _("%s exists, and is not a link"), link);
        return advise(error, "%s", _("Move it away, and try again."));
    }
    autofree char *folder = path_parent(link);
    autofree char *draft = xasprintf("%s/.scopeshelf-saving.%d", folder, getpid());
    if (folder_create(folder) && symlink(machine->binary, draft) == 0 && rename(draft, link) == 0)
        return true;
    fail(error, _("cannot create %s: %s"), link, translate_errno(errno));
    unlink(draft);
    return false;
}
