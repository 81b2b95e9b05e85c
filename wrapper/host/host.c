#include "wrapper/host/host.h"

#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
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
} default_places[] = {
    {"XDG_CONFIG_HOME", ".config"},
    {"XDG_STATE_HOME", ".local/state"},
    {"XDG_DATA_HOME", ".local/share"},
    {"XDG_CACHE_HOME", ".cache"},
};

const char *const host_usual_links[] = {"/opt/homebrew/bin/scopeshelf", "/usr/local/bin/scopeshelf",
                                        ".local/bin/scopeshelf", NULL};

const char *const host_own_places[] = {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", NULL};

List host_environment(void)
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

/* $PWD keeps the links that the user followed, which decide whether the folder can be trusted. */
static char *find_current_folder(const char *spelled)
{
    struct stat here;
    struct stat there;
    if (spelled != NULL && *spelled == '/' && stat(".", &here) == 0 && stat(spelled, &there) == 0 &&
        file_is_same(&here, &there))
        return xstrdup(spelled);
    return getcwd(NULL, 0);
}

static bool read_home(Host *host, bool needs_home, Error *error)
{
    const char *home = list_value(&host->environment, "HOME");
    if (home == NULL || *home == '\0')
        home = host->account_home;
    if (home == NULL || *home != '/')
        return fail(error, "%s", _("HOME must be set to an absolute path"));
    host->home = path_clean(home);
    host->real_home = needs_home ? file_real_path(host->home) : xstrdup(host->home);
    if (host->real_home == NULL)
        return fail(error, _("cannot use %s as home: %s"), home, translate_errno(errno));
    if (text_equal(host->real_home, "/"))
        return fail(error, "%s",
                    _("HOME is /, which cannot be hidden; set it to a folder of your own"));
    return true;
}

static void fill_places(Host *host)
{
    list_set(&host->places, "HOME", host->home);
    list_set(&host->defaults, "HOME", host->home);
    for (size_t i = 0; i < COUNT(default_places); i++) {
        const char *value = list_value(&host->places, default_places[i].name);
        autofree char *fallback = path_join(host->home, default_places[i].in_home);
        list_set(&host->defaults, default_places[i].name, fallback);
        if (value == NULL || *value != '/')
            list_set(&host->places, default_places[i].name, fallback);
    }
    host->config_folder = path_join(list_value(&host->places, "XDG_CONFIG_HOME"), "scopeshelf");
    host->state_folder = path_join(list_value(&host->places, "XDG_STATE_HOME"), "scopeshelf");
    host->cache_folder = path_join(list_value(&host->places, "XDG_CACHE_HOME"), "scopeshelf");
}

bool host_read(Host *host, bool needs_home, Error *error)
{
    *host = (Host){.environment = host_environment(), .places = host_environment()};
    gethostname(host->machine, sizeof host->machine - 1);
    const struct passwd *account = getpwuid(geteuid());
    host->user = xstrdup(account ? account->pw_name : list_value(&host->environment, "USER"));
    host->account_home = xstrdup(account && *account->pw_dir == '/' ? account->pw_dir : NULL);
    host->account_shell = xstrdup(account && *account->pw_shell ? account->pw_shell : "/bin/sh");
    host->current_folder = find_current_folder(list_value(&host->environment, "PWD"));
    if (!read_home(host, needs_home, error))
        return false;
    fill_places(host);
    host->binary = find_binary();
    return host->binary != NULL ||
           fail(error, _("cannot find the scopeshelf program itself: %s"), translate_errno(errno));
}

void host_free(Host *host)
{
    list_free(&host->environment);
    list_free(&host->places);
    list_free(&host->defaults);
    free(host->user);
    free(host->home);
    free(host->real_home);
    free(host->account_home);
    free(host->account_shell);
    free(host->current_folder);
    free(host->config_folder);
    free(host->state_folder);
    free(host->cache_folder);
    free(host->binary);
}

char *host_absolute(const Host *host, const char *path, Error *error)
{
    if (text_equal(path, "~") || text_starts(path, "~/"))
        return xasprintf("%s%s", host->home, path + 1);
    if (*path == '/')
        return xstrdup(path);
    if (host->current_folder == NULL) {
        fail(error, "%s", _("the current folder no longer exists"));
        return NULL;
    }
    while (text_starts(path, "./"))
        path += 1 + strspn(path + 1, "/");
    return path_join(host->current_folder, text_equal(path, ".") ? "" : path);
}

char *host_portable_path(const Host *host, const char *path)
{
    autofree char *real = strstr(path, "/..") ? file_real_path(path) : NULL;
    autofree char *clean = path_clean(real ? real : path);
    return path_abbreviate(clean, path_within(clean, host->home) ? host->home : host->real_home);
}

char *host_search(const Host *host, const char *name)
{
    return host_find_program(name, list_value(&host->environment, "PATH"), "/");
}

bool host_finds_binary(const Host *host)
{
    autofree char *found = host_search(host, "scopeshelf");
    autofree char *real = found ? file_real_path(found) : NULL;
    return text_equal(real, host->binary);
}

char *host_find_program(const char *name, const char *search_path, const char *folder)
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
