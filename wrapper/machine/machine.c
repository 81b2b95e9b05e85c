#include "wrapper/machine/machine.h"

#include <pwd.h>
#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): macOS has no header for it */

static const struct {
    const char *name;
    const char *in_home;
} xdg_defaults[] = {
    {"XDG_CONFIG_HOME", ".config"},
    {"XDG_STATE_HOME", ".local/state"},
    {"XDG_DATA_HOME", ".local/share"},
    {"XDG_CACHE_HOME", ".cache"},
};

const char *const usual_binary_links[] = {
    "/opt/homebrew/bin/scopeshelf", "/usr/local/bin/scopeshelf", ".local/bin/scopeshelf", NULL};

const char *const own_folder_variables[] = {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
                                            NULL};

List machine_environment(void)
{
    List variables = {0};
    for (char **variable = environ; *variable != NULL; variable++)
        if (strchr(*variable, '=') != NULL)
            list_add(&variables, *variable);
    return variables;
}

static char *find_binary(void)
{
#ifdef __APPLE__
    char path[PATH_MAX];
    uint32_t size = sizeof path;
    return _NSGetExecutablePath(path, &size) == 0 ? file_real_path(path) : NULL;
#else
    return file_real_path("/proc/self/exe");
#endif
}

/* $PWD is preferred because it keeps the links that the user followed, which may be tainted. */
static char *find_current_folder(const char *spelled)
{
    struct stat here;
    struct stat there;
    if (spelled != NULL && *spelled == '/' && stat(".", &here) == 0 && stat(spelled, &there) == 0 &&
        file_is_same(&here, &there))
        return xstrdup(spelled);
    return getcwd(NULL, 0);
}

static bool read_home(Machine *machine, bool needs_home, Error *error)
{
    const char *home = list_value(&machine->environment, "HOME");
    if (home == NULL || *home == '\0')
        home = machine->account_home;
    if (home == NULL || *home != '/')
        return fail(error, "%s", _("HOME must be set to an absolute path"));
    machine->home = path_clean(home);
    machine->real_home = needs_home ? file_real_path(machine->home) : xstrdup(machine->home);
    if (machine->real_home == NULL)
        return fail(error, _("cannot use %s as home: %s"), home, translate_errno(errno));
    if (text_equal(machine->real_home, "/"))
        return fail(error, "%s",
                    _("HOME is /, which cannot be hidden; set it to a folder of your own"));
    return true;
}

static void fill_path_variables(Machine *machine)
{
    list_set(&machine->path_variables, "HOME", machine->home);
    list_set(&machine->default_paths, "HOME", machine->home);
    for (size_t i = 0; i < COUNT(xdg_defaults); i++) {
        const char *value = list_value(&machine->path_variables, xdg_defaults[i].name);
        autofree char *fallback = path_join(machine->home, xdg_defaults[i].in_home);
        list_set(&machine->default_paths, xdg_defaults[i].name, fallback);
        if (value == NULL || *value != '/')
            list_set(&machine->path_variables, xdg_defaults[i].name, fallback);
    }
    machine->config_folder =
        path_join(list_value(&machine->path_variables, "XDG_CONFIG_HOME"), "scopeshelf");
    machine->state_folder =
        path_join(list_value(&machine->path_variables, "XDG_STATE_HOME"), "scopeshelf");
    machine->cache_folder =
        path_join(list_value(&machine->path_variables, "XDG_CACHE_HOME"), "scopeshelf");
}

bool machine_read(Machine *machine, bool needs_home, Error *error)
{
    *machine =
        (Machine){.environment = machine_environment(), .path_variables = machine_environment()};
    gethostname(machine->hostname, sizeof machine->hostname - 1);
    machine->nsswitch = file_read("/etc/nsswitch.conf", 1 << 20, NULL);
    const struct passwd *account = getpwuid(geteuid());
    machine->user = xstrdup(account ? account->pw_name : list_value(&machine->environment, "USER"));
    machine->account_home = xstrdup(account && *account->pw_dir == '/' ? account->pw_dir : NULL);
    machine->account_shell = xstrdup(account && *account->pw_shell ? account->pw_shell : "/bin/sh");
    machine->current_folder = find_current_folder(list_value(&machine->environment, "PWD"));
    if (!read_home(machine, needs_home, error))
        return false;
    fill_path_variables(machine);
    machine->binary = find_binary();
    return machine->binary != NULL || !needs_home ||
           fail(error, _("cannot find the scopeshelf program itself: %s"), translate_errno(errno));
}

void machine_free(Machine *machine)
{
    list_free(&machine->environment);
    list_free(&machine->path_variables);
    list_free(&machine->default_paths);
    free(machine->nsswitch);
    free(machine->user);
    free(machine->home);
    free(machine->real_home);
    free(machine->account_home);
    free(machine->account_shell);
    free(machine->current_folder);
    free(machine->config_folder);
    free(machine->state_folder);
    free(machine->cache_folder);
    free(machine->binary);
}

char *machine_absolute_path(const Machine *machine, const char *path, Error *error)
{
    if (text_equal(path, "~") || text_starts(path, "~/"))
        return xasprintf("%s%s", machine->home, path + 1);
    if (*path == '/')
        return xstrdup(path);
    if (machine->current_folder == NULL) {
        fail(error, "%s", _("the current folder no longer exists"));
        return NULL;
    }
    while (text_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path_join(machine->current_folder, text_equal(path, ".") ? "" : path);
}

char *machine_portable_path(const Machine *machine, const char *path)
{
    autofree char *real = strstr(path, "/..") ? file_real_path(path) : NULL;
    autofree char *clean = path_clean(real ? real : path);
    return path_abbreviate(clean,
                           path_within(clean, machine->home) ? machine->home : machine->real_home);
}

char *machine_find_program(const Machine *machine, const char *name)
{
    return find_program(name, list_value(&machine->environment, "PATH"), "/");
}

bool machine_finds_binary(const Machine *machine)
{
    autofree char *found = machine_find_program(machine, "scopeshelf");
    autofree char *real = found ? file_real_path(found) : NULL;
    return text_equal(real, machine->binary);
}

char *find_program(const char *name, const char *search_path, const char *folder)
{
    const bool is_path = strchr(name, '/') != NULL;
    autolist folders = list_split(is_path ? "." : search_path ? search_path : "/usr/bin:/bin", ":");
    EACH(entry, &folders) {
        autofree char *absolute = path_join(folder, is_path ? "" : *entry);
        autofree char *path = path_join(absolute, name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return steal(&path);
    }
    return NULL;
}
