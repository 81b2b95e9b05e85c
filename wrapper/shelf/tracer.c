#include "wrapper/shelf/tracer.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "shellrc/family.h"
#include "shellrc/trace.h"
#include "wrapper/config/system.h"
#include "wrapper/host/ledger.h"
#include "wrapper/shelf/errand.h"

enum {
    MOST_ROUNDS = 6,
    MOST_FILES = 256
};

static char *start_shell(const Host *host, const char *shell, const char *folder, const List *files)
{
    autolist words = {0};
    autolist variables = {0};
    autofree char *work = path_join(folder, "work");
    if (!folder_create(work))
        return xstrdup("");
    LIST_ADD(&words, "run", "--cd", work, "--read-only", "--no-network", "--shell", shell, "-e",
             "fish_trace=1");
    list_take(&words,
              xasprintf("-eXDG_CONFIG_HOME=%s", list_value(&host->places, "XDG_CONFIG_HOME")));
    EACH(file, files)
        list_take(&words, xasprintf("%s:ro", *file));
    LIST_ADD(&words, "--", shell, system_selected() == SYSTEM_MACOS ? "-il" : "-i");
    if (shell_family(shell) != SHELL_FISH)
        list_add(&words, "-x");
    LIST_ADD(&words, "-c", "true");
    /* Without the user's settings, whose presets could write. */
    list_take(&variables, xasprintf("XDG_CONFIG_HOME=%s/config", folder));
    list_take(&variables, xasprintf("XDG_STATE_HOME=%s/state", folder));
    list_take(&variables, xasprintf("XDG_CACHE_HOME=%s/cache", folder));
    return shelf_errand(host, &words, &variables);
}

static bool may_show(const Host *host, const Scope *scope, const Ledger *ledger, const char *path)
{
    autofree char *real = file_real_path(path);
    struct stat status;
    return real != NULL && stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
           path_below(real, host->real_home) && scope_decide(scope, real).zone != ZONE_BLOCKED &&
           !ledger_exposes_way(ledger, path);
}

/* Each round shows the files that the one before has looked for. */
List tracer_run(const Host *host, const Scope *scope)
{
    char folder[] = "/var/tmp/trace.XXXXXX";
    List loaded = {0};
    autolist shown = {0};
    AUTO(error_free) Error ignored = {0};
    AUTO(ledger_free) Ledger ledger = {0};
    if (!ledger_read(host, &ledger, &ignored) || mkdtemp(folder) == NULL)
        return loaded;
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_STARTUP && rule->identity.kind != KIND_MISSING &&
            rule->zone == ZONE_READ_ONLY)
            list_add_new(&shown, rule->path);
    size_t before = SIZE_MAX;
    for (int round = 0; round < MOST_ROUNDS && shown.count != before; round++) {
        before = shown.count;
        autofree char *text = start_shell(host, scope->shell, folder, &shown);
        autolist sought = {0};
        trace_read(text, &loaded, &sought);
        EACH(path, &sought)
            if (shown.count < MOST_FILES && may_show(host, scope, &ledger, *path))
                list_add_new(&shown, *path);
    }
    if (!file_remove_tree(folder))
        perror(folder);
    return loaded;
}
