#include "wrapper/store/project.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/schema.h"
#include "wrapper/machine/resolve.h"

/* An approval lies under the project's own path in the store, so no two folders can share one. */
static char *approval_path(const Machine *machine, const char *project_file)
{
    return xasprintf("%s/trusted%s", machine->state_folder, project_file);
}

static bool check_shell(const Project *project, Error *error)
{
    const char *shell = config_value(&project->layer, KEY_SHELL);
    autofree char *text = shell ? file_read("/etc/shells", JSON_MAX_BYTES, NULL) : NULL;
    autolist listed = list_split(text ? text : "", "\r\n");
    return shell == NULL || (*shell == '/' && list_has(&listed, shell)) ||
           fail(error, _("%s: \"shell.path\" must be one of the shells in /etc/shells, not %s"),
                project->path, shell);
}

static bool read_project(Project *project, const struct stat *status, Error *error)
{
    if (status->st_uid != geteuid() && status->st_uid != 0 && geteuid() != 0)
        return fail(error, _("%s belongs to another user"), project->path);
    size_t length;
    project->text = json_read_text(project->path, &length, error);
    return project->text != NULL &&
           schema_read_text(project->text, length, (Origin){LAYER_PROJECT, intern(project->path)},
                            &project->layer, error) &&
           check_shell(project, error);
}

static ApprovalReason approval_reason_of(const Project *project, const TaintLog *taint_log)
{
    if (text_equal(project->text, project->accepted))
        return APPROVAL_NOT_NEEDED;
    if (!taint_is_on_path(taint_log, project->path))
        return config_last(&project->layer, KEY_ENVIRONMENT) ? APPROVAL_VARIABLES
                                                             : APPROVAL_NOT_NEEDED;
    if (project->text == NULL)
        return APPROVAL_VANISHED;
    return project->accepted ? APPROVAL_CHANGED : APPROVAL_APPEARED;
}

/*
 * A link that a sandbox has planted could lead the user into another project, whose file would then
 * apply.
 */
static bool check_links_to(const Machine *machine, const TaintLog *taint_log,
                           const ResolvedPath *here, const char *file, Error *error)
{
    EACH(link, &here->links) {
        autolist folders = taint_sources(taint_log, link->path);
        EACH(folder, &folders) {
            if (path_within(here->real, *folder))
                continue;
            autofree char *real = path_abbreviate(here->real, machine->real_home);
            fail(error, _("%s was reached through %s, which a sandbox can write"), file,
                 link->path);
            return advise(error, _("If that is the place you mean, go to %s itself."), real);
        }
    }
    return true;
}

/* The search goes up to home, and outside home as far as the folders are the user's own. */
static bool may_hold_project(const Machine *machine, const char *folder, const char *start)
{
    struct stat status;
    return !path_within(machine->real_home, folder) &&
           (path_within(folder, machine->real_home) || text_equal(folder, start) ||
            (stat(folder, &status) == 0 && status.st_uid == geteuid() &&
             !(status.st_mode & S_IWOTH)));
}

/*
 * Approvals are kept by real path. If one lies below what is now a link, a sandbox may have swapped
 * the project's folder for that link, to be rid of its file.
 */
static bool find_displaced(const Machine *machine, const TaintLog *taint_log,
                           const ResolvedPath *here, Project *project)
{
    EACH(link, &here->links) {
        autofree char *store = approval_path(machine, link->path);
        autofree char *folder = file_real_path(link->path);
        if (access(store, F_OK) != 0 || folder == NULL || !path_within(here->real, folder) ||
            !taint_is_on_file(taint_log, link->path))
            continue;
        autofree char *typed = path_join(link->path, path_rest(here->real, folder));
        for (; path_within(typed, link->path); path_ascend(typed)) {
            project->path = path_join(typed, PROJECT_FILE);
            autofree char *approval = approval_path(machine, project->path);
            project->accepted = file_read(approval, JSON_MAX_BYTES, NULL);
            project->approval_reason = APPROVAL_VANISHED;
            if (project->accepted != NULL)
                return true;
            project_free(project);
        }
    }
    return false;
}

bool project_find(const Machine *machine, const TaintLog *taint_log, Project *project, Error *error)
{
    autoresolved here = resolve_path(machine->current_folder ? machine->current_folder : "/");
    autofree char *folder = xstrdup(here.real);
    if (find_displaced(machine, taint_log, &here, project))
        return true;
    for (; may_hold_project(machine, folder, here.real); path_ascend(folder)) {
        project->path = path_join(folder, PROJECT_FILE);
        autofree char *approval = approval_path(machine, project->path);
        project->accepted = file_read(approval, JSON_MAX_BYTES, NULL);
        struct stat status;
        const bool exists = lstat(project->path, &status) == 0;
        if (exists && !(check_links_to(machine, taint_log, &here, project->path, error) &&
                        read_project(project, &status, error)))
            return false;
        project->approval_reason = approval_reason_of(project, taint_log);
        if (exists || project->approval_reason != APPROVAL_NOT_NEEDED)
            return true;

        project_free(project);
    }
    return true;
}

bool project_accept(const Machine *machine, const Project *project, Error *error)
{
    if (text_equal(project->text, project->accepted))
        return true;
    autofree char *approval = approval_path(machine, project->path);
    return (project->text ? file_save(approval, project->text, true) : unlink(approval) == 0) ||
           fail(error, _("cannot write %s: %s"), approval, translate_errno(errno));
}

static const char *const approval_reasons[] = {
    [APPROVAL_APPEARED] = N_("%s has appeared in a folder that a sandbox could write"),
    [APPROVAL_CHANGED] = N_("%s has changed in a folder that a sandbox could write"),
    [APPROVAL_VANISHED] = N_("%s has vanished from a folder that a sandbox could write"),
    [APPROVAL_VARIABLES] = N_("%s sets variables"),
};

char *project_describe_reason(const Machine *machine, const Project *project)
{
    autofree char *path = path_abbreviate(project->path, machine->real_home);
    const char *sentence = translate(approval_reasons[project->approval_reason]);
    const char *gap = strstr(sentence, "%s");
    return xasprintf("%.*s%s%s", (int)(gap - sentence), sentence, path, gap + strlen("%s"));
}

/* Settings are compared, not text, so that no layout of the file can hide a change. */
static void add_missing(const Config *from, const Config *in, const char *sign, List *lines)
{
    EACH(entry, from)
        if (entry->key != KEY_SCHEMA && entry->key != KEY_VERSION &&
            !config_has(in, entry->key, entry->value))
            list_take(lines, xasprintf("%s %s: %s", sign, keys[entry->key].name, entry->value));
}

List project_describe_change(const Project *project)
{
    AUTO(error_free) Error ignored = {0};
    autoconfig accepted = {0};
    autojson *json = cJSON_Parse(project->accepted ? project->accepted : "{}");
    schema_read(json, (Origin){LAYER_PROJECT, project->path}, &accepted, &ignored);
    List lines = {0};
    add_missing(&accepted, &project->layer, "-", &lines);
    add_missing(&project->layer, &accepted, "+", &lines);
    return lines;
}

void project_free(Project *project)
{
    free(project->path);
    free(project->text);
    free(project->accepted);
    config_free(&project->layer);
    *project = (Project){0};
}
