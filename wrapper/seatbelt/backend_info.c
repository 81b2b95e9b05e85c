#include "base/path.h"
#include "wrapper/seatbelt/profile.h"

static const struct {
    const char *name;
    const char *in_temp;
} temp_variables[] = {
    {"TMUX_TMPDIR", ""},
    {"SCREENDIR", "S"}, /* short, as a socket's whole path has 104 bytes */
    {"TMPPREFIX", "zsh"},
    {"xcrun_db", "xcrun_db"}, /* the shared cache names programs that git and make run outside */
};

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
    /* A link planted there would lead a tmux outside to a server inside, which it would obey. */
    list_take(&backend.exposed_sockets, xasprintf("%s/tmux-%u", backend.shared_temp, user));

    /* Foundation, Java and mktemp ask confstr(3), and not TMPDIR. */
    list_set(&backend.variables, "DIRHELPER_USER_DIR_SUFFIX", name);
    for (size_t i = 0; i < COUNT(temp_variables); i++) {
        autofree char *path = path_join(backend.temp, temp_variables[i].in_temp);
        list_set(&backend.variables, temp_variables[i].name, path);
    }
    return backend;
}
