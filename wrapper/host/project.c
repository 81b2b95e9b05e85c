#include "wrapper/host/project.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/schema.h"
#include "wrapper/host/place.h"

/* The folder's own path below the store, so that no two folders can share an approval. */
static char *approval_path(const Host *host, const char *project_file)
{
    return xasprintf("%s/trusted%s", host->state_folder, project_file);
}

static bool check_shell(const Project *project, Error *error)
{
    const char *shell = config_value(&project->layer, KEY_SHELL);
    autofree char *text = shell ? file_read("/etc/shells", JSON_MOST_BYTES, NULL) : NULL;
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

static Doubt doubt_about(const Project *project, const Ledger *ledger)
{
    if (text_equal(project->text, project->accepted))
        return DOUBT_NONE;
    if (!ledger_exposes_way(ledger, project->path))
        return config_last(&project->layer, KEY_ENVIRONMENT) ? DOUBT_VARIABLES : DOUBT_NONE;
    if (project->text == NULL)
        return DOUBT_VANISHED;
    return project->accepted ? DOUBT_CHANGED : DOUBT_APPEARED;
}

/* A planted link would otherwise carry the user into another project, and its file would apply. */
static bool check_way(const Host *host, const Ledger *ledger, const Place *here, const char *file,
                      Error *error)
{
    EACH(link, &here->links) {
        autolist folders = ledger_exposing(ledger, link->path);
        EACH(folder, &folders) {
            if (path_within(here->real, *folder))
                continue;
            autofree char *real = path_abbreviate(here->real, host->real_home);
            fail(error, _("%s was reached through %s, which a sandbox can write"), file,
                 link->path);
            return advise(error, _("If that is the place you mean, go to %s itself."), real);
        }
    }
    return true;
}

/* Below home, or outside it as far up as the folders are the user's own. */
static bool may_hold_project(const Host *host, const char *folder, const char *start)
{
    struct stat status;
    return !path_within(host->real_home, folder) &&
           (path_within(folder, host->real_home) || text_equal(folder, start) ||
            (stat(folder, &status) == 0 && status.st_uid == geteuid() &&
             !(status.st_mode & S_IWOTH)));
}

/* Approvals are kept by real path. One below what is now a link means that a folder was swapped. */
static bool find_displaced(const Host *host, const Ledger *ledger, const Place *here,
                           Project *project)
{
    EACH(link, &here->links) {
        autofree char *store = approval_path(host, link->path);
        autofree char *folder = file_real_path(link->path);
        if (access(store, F_OK) != 0 || folder == NULL || !path_within(here->real, folder) ||
            !ledger_exposes(ledger, link->path))
            continue;
        autofree char *typed = path_join(link->path, path_rest(here->real, folder));
        for (; path_within(typed, link->path); path_ascend(typed)) {
            project->path = path_join(typed, PROJECT_FILE);
            autofree char *approval = approval_path(host, project->path);
            project->accepted = file_read(approval, JSON_MOST_BYTES, NULL);
            project->doubt = DOUBT_VANISHED;
            if (project->accepted != NULL)
                return true;
            project_free(project);
        }
    }
    return false;
}

bool project_find(const Host *host, const Ledger *ledger, Project *project, Error *error)
{
    autoplace here = place_locate(host->current_folder ? host->current_folder : "/");
    autofree char *folder = xstrdup(here.real);
    if (find_displaced(host, ledger, &here, project))
        return true;
    for (; may_hold_project(host, folder, here.real); path_ascend(folder)) {
        project->path = path_join(folder, PROJECT_FILE);
        autofree char *approval = approval_path(host, project->path);
        project->accepted = file_read(approval, JSON_MOST_BYTES, NULL);
        struct stat status;
        const bool exists = lstat(project->path, &status) == 0;
        if (exists && !(check_way(host, ledger, &here, project->path, error) &&
                        read_project(project, &status, error)))
            return false;
        project->doubt = doubt_about(project, ledger);
        if (exists || project->doubt != DOUBT_NONE)
            return true;

        project_free(project);
    }
    return true;
}

bool project_accept(const Host *host, const Project *project, Error *error)
{
    if (text_equal(project->text, project->accepted))
        return true;
    autofree char *approval = approval_path(host, project->path);
    return (project->text ? file_save(approval, project->text, true) : unlink(approval) == 0) ||
           fail(error, _("cannot write %s: %s"), approval, translate_errno(errno));
}

void project_free(Project *project)
{
    free(project->path);
    free(project->text);
    free(project->accepted);
    config_free(&project->layer);
    *project = (Project){0};
}
