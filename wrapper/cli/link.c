#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"

#define SHARED_FOLDER "/usr/local/bin"

static char *choose_folder(const Machine *machine)
{
    struct stat status;
    const bool is_users = stat(SHARED_FOLDER, &status) == 0 && status.st_uid == geteuid() &&
                          access(SHARED_FOLDER, W_OK) == 0;
    return is_users ? xstrdup(SHARED_FOLDER) : path_join(machine->home, ".local/bin");
}

static bool make_link(const char *binary, const char *folder, const char *link, Error *error)
{
    autofree char *real = file_real_path(link);
    struct stat status;
    if (lstat(link, &status) == 0 && !S_ISLNK(status.st_mode)) {
        if (text_equal(real, binary))
            return true;
        fail(error, _("%s exists, and is not a link"), link);
        return advise(error, "%s", _("Move it away, and try again."));
    }
    autofree char *draft = xasprintf("%s/.scopeshelf-saving.%d", folder, getpid());
    if (folder_create(folder) && symlink(binary, draft) == 0 && rename(draft, link) == 0)
        return true;
    fail(error, _("cannot create %s: %s"), link, translate_errno(errno));
    unlink(draft);
    return false;
}

int command_link(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *folder = choose_folder(machine);
    autofree char *link = path_join(folder, "scopeshelf");
    if (!make_link(machine->binary, folder, link, error))
        return STATUS_FAILURE;

    autofree char *shown = path_abbreviate(link, machine->home);
    say(_("%s leads to %s"), shown, machine->binary);
    autofree char *word = text_shell_word(folder);
    if (!machine_finds_binary(machine))
        say(_("your PATH does not find it yet. Add to your shell's startup file: export PATH=%s:$PATH"),
            word);
    return 0;
}
