#include "wrapper/cli/doctor_report.h"

#include <fnmatch.h>
#include <sys/utsname.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/sandbox/finding.h"

#define REMOVED "(removed)"

enum {
    MAX_RELEASE_BYTES = 1 << 16,
    MIN_SECRET_BYTES = 6 /* a shorter value would match ordinary words */
};

static const char *const shown_variables[] = {
    "SHELL",          "PATH",           "TERM",          "TERM_PROGRAM",    "TERM_PROGRAM_VERSION",
    "LANG",           "LC_ALL",         "ZDOTDIR",       "XDG_CONFIG_HOME", "XDG_DATA_HOME",
    "XDG_STATE_HOME", "XDG_CACHE_HOME", "SSL_CERT_FILE", "WSL_DISTRO_NAME"};

static const char *const secret_variables[] = {"*KEY*",  "*TOKEN*",      "*SECRET*",
                                               "*PASS*", "*CREDENTIAL*", "*AUTH*"};

/* The system's version follows `before` in the first of these files that exists. */
static const struct {
    const char *path;
    const char *before;
} releases[] = {
    {"/etc/os-release", "PRETTY_NAME=\""},
    {"/System/Library/CoreServices/SystemVersion.plist", "ProductVersion</key>\n\t<string>"},
};

static void add_release(List *facts)
{
    for (size_t i = 0; i < COUNT(releases); i++) {
        autofree char *text = file_read(releases[i].path, MAX_RELEASE_BYTES, NULL);
        const char *found = text ? strstr(text, releases[i].before) : NULL;
        if (found == NULL)
            continue;
        found += strlen(releases[i].before);
        list_take(facts, xasprintf("release=%.*s", (int)strcspn(found, "\"<\n"), found));
    }
}

List doctor_facts(const Machine *machine)
{
    List facts = {0};
    struct utsname system = {0};
    uname(&system);
    list_set(&facts, "version", SCOPESHELF_VERSION);
    list_set(&facts, "program", machine->binary);
    list_take(&facts, xasprintf("kernel=%s %s %s", system.sysname, system.release, system.machine));
    add_release(&facts);
    sandbox_add_facts(&facts);
    list_set(&facts, "root", geteuid() == 0 ? "yes" : "no");
    autolist launchers = launcher_names(machine->config_folder);
    list_take(&facts, xasprintf("launchers=%zu", launchers.count));
    EACH(variable, &machine->environment) {
        autofree char *name = assignment_name(*variable);
        if (TEXT_AMONG(name, shown_variables))
            list_add(&facts, *variable);
    }
    return facts;
}

static void replace(char **line, const char *old, const char *new)
{
    Buffer result = {0};
    const char *rest = *line;
    for (const char *found; (found = strstr(rest, old)) != NULL; rest = found + strlen(old))
        buffer_printf(&result, "%.*s%s", (int)(found - rest), rest, new);
    buffer_add(&result, rest);
    free(*line);
    *line = buffer_finish(&result);
}

static void remove_logins(char **line)
{
    autolist logins = {0};
    for (const char *url = *line; (url = strstr(url, "://")) != NULL;) {
        url += strlen("://");
        size_t length = strcspn(url, " \"");
        while (length > 0 && url[length - 1] != '@')
            length--;
        if (length > 0)
            list_take(&logins, xstrndup(url, length));
    }
    EACH(login, &logins)
        replace(line, *login, REMOVED "@");
}

static void remove_secret_values(const Machine *machine, char **line)
{
    EACH(variable, &machine->environment) {
        autofree char *name = assignment_name(*variable);
        const char *value = *variable + strlen(name);
        for (size_t i = 0; i < COUNT(secret_variables); i++)
            if (strlen(value) > MIN_SECRET_BYTES &&
                fnmatch(secret_variables[i], name, FNM_CASEFOLD) == 0)
                replace(line, value + 1, REMOVED);
    }
}

void doctor_redact(const Machine *machine, List *lines)
{
    const char *const homes[] = {machine->real_home, machine->home, machine->account_home};
    EACH(line, lines) {
        remove_secret_values(machine, line);
        remove_logins(line);
        for (size_t i = 0; i < COUNT(homes); i++)
            if (homes[i] != NULL && strlen(homes[i]) > 1)
                replace(line, homes[i], "~");
    }
}
