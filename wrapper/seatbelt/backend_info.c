#include "base/path.h"
#include "base/text.h"
#include "wrapper/seatbelt/profile.h"

static const struct {
    const char *name;
    const char *in_temp;
} temp_variables[] = {
    {"TMPDIR", ""},
    {"TMUX_TMPDIR", ""},
    {"CLAUDE_CODE_TMPDIR", ""},
    {"SCREENDIR", "/S"},
    {"TMPPREFIX", "/zsh"},
    {"xcrun_db", "/xcrun_db"}, /* the shared cache names programs that git and make run outside */
};

/* Beside T, the user has a folder for caches, where the keychain's lock is, and one for state. */
static const char *const sibling_folders[] = {"C", "0"};

/*
 * Folders in /tmp, by their names without the user's ID, whose content a program outside obeys. A
 * link planted in tmux's would lead it to a server inside.
 */
static const char *const obeyed_folders[] = {"tmux", "claude"};

BackendInfo seatbelt_backend_info(const char *temp_folder, const char *name, uid_t user)
{
    BackendInfo backend = {
        .session = xasprintf("%s/%s.session", temp_folder, name),
        .temp = path_join(temp_folder, name),
        .runtime = path_join(temp_folder, name),
        .socket = xasprintf("%s/%s/.scopeshelf", temp_folder, name),
        .shared_temp = xstrdup("/private/tmp"),
        .shares_loopback = true,
        .by_name = true,
        .login_shell = true,
    };
    list_add(&backend.kernel_folders, "/dev");
    for (size_t i = 0; i < COUNT(obeyed_folders); i++)
        list_take(&backend.exposed_sockets,
                  xasprintf("%s/%s-%u", backend.shared_temp, obeyed_folders[i], user));
    autofree char *above = path_parent(temp_folder);
    for (size_t i = 0; text_ends(temp_folder, "/T") && i < COUNT(sibling_folders); i++)
        list_take(&backend.more_temp, xasprintf("%s/%s/%s", above, sibling_folders[i], name));

    /* Foundation, Java and mktemp ask confstr(3), and not TMPDIR. */
    list_set(&backend.variables, "DIRHELPER_USER_DIR_SUFFIX", name);
    /* A socket's whole path has 104 bytes, and /var is a link to /private/var. */
    const char *temp =
        backend.temp + (path_below(backend.temp, "/private/var") ? strlen("/private") : 0);
    for (size_t i = 0; i < COUNT(temp_variables); i++) {
        autofree char *path = xasprintf("%s%s", temp, temp_variables[i].in_temp);
        list_set(&backend.variables, temp_variables[i].name, path);
    }
    return backend;
}
