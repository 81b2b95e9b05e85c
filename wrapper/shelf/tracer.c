#include "wrapper/shelf/tracer.h"

#include "base/file.h"
#include "base/path.h"
#include "shellrc/family.h"
#include "shellrc/trace.h"
#include "wrapper/config/system.h"
#include "wrapper/shelf/subcommand.h"
#include "wrapper/store/taint_log.h"

enum {
    MAX_ROUNDS = 6,
    MAX_FILES = 256
};

static char *start_shell(const Machine *machine, const char *shell, const char *folder,
                         const List *files)
{
    autolist words = {0};
    autolist variables = {0};
    autofree char *work = path_join(folder, "work");
    if (!folder_create(work))
        return xstrdup("");
    LIST_ADD(&words, "run", "--cd", work, "--read-only", "--no-network", "--shell", shell, "-e",
             "fish_trace=1");
    list_take(&words, xasprintf("-eXDG_CONFIG_HOME=%s",
                                list_value(&machine->path_variables, "XDG_CONFIG_HOME")));
    EACH(file, files)
        list_take(&words, xasprintf("%s:ro", *file));
    LIST_ADD(&words, "--", shell, system_selected() == SYSTEM_MACOS ? "-il" : "-i");
    if (shell_family(shell) != SHELL_FISH)
        list_add(&words, "-x");
    LIST_ADD(&words, "-c", "true");
    /* These hide the user's settings, whose presets could make paths writable. */
    list_take(&variables, xasprintf("XDG_CONFIG_HOME=%s/config", folder));
    list_take(&variables, xasprintf("XDG_STATE_HOME=%s/state", folder));
    list_take(&variables, xasprintf("XDG_CACHE_HOME=%s/cache", folder));
    return subcommand_run(machine, (const char *const *)words.items, &variables, &(int){0});
}

static bool may_grant(const Machine *machine, const Scope *scope, const TaintLog *taint_log,
                      const char *path)
{
    autofree char *real = file_real_path(path);
    struct stat status;
    return real != NULL && stat(real, &status) == 0 && S_ISREG(status.st_mode) &&
           path_below(real, machine->real_home) && scope_decide(scope, real).zone != ZONE_BLOCKED &&
           !taint_is_on_path(taint_log, path);
}

/* Each round grants the files that the shell looked for in the round before. */
List tracer_run(const Machine *machine, const Scope *scope)
{
    char folder[] = "/var/tmp/trace.XXXXXX";
    List loaded = {0};
    autolist granted = {0};
    AUTO(error_free) Error ignored = {0};
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_log_read(machine, &taint_log, &ignored) || mkdtemp(folder) == NULL)
        return loaded;
    EACH(rule, &scope->rules)
        if (rule->purpose == PURPOSE_STARTUP && rule->file_id.kind != KIND_MISSING &&
            rule->zone == ZONE_READ_ONLY)
            list_add_new(&granted, rule->path);
    size_t before = SIZE_MAX;
    for (int round = 0; round < MAX_ROUNDS && granted.count != before; round++) {
        before = granted.count;
        autofree char *text = start_shell(machine, scope->shell, folder, &granted);
        autolist sought = {0};
        trace_read(text, &loaded, &sought);
        EACH(path, &sought)
            if (granted.count < MAX_FILES && may_grant(machine, scope, &taint_log, *path))
                list_add_new(&granted, *path);
    }
    if (!file_remove_tree(folder))
        perror(folder);
    return loaded;
}
