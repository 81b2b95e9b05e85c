#include "wrapper/policy/places.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/git/worktree.h"
#include "wrapper/machine/resolve.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/workspace.h"

static char *current_folder(const Policy *policy)
{
    const char *folder = policy->input.machine->current_folder;
    return folder ? file_real_path(folder) : NULL;
}

char *place_of_launcher(const Policy *policy, const Config *launcher)
{
    AUTO(error_free) Error ignored = {0};
    const Entry *entry = config_last(launcher, KEY_WORKING_DIRECTORY);
    autofree char *path = entry ? entry_path(policy->input.machine, entry, NULL, &ignored) : NULL;
    return path ? file_real_path(path) : NULL;
}

/* git_common_folder() believes a worktree's pointer only if the repository points back. */
static char *in_worktree_at(const char *here, const char *workspace)
{
    autofree char *theirs = text_equal(here, workspace) ? NULL : git_top_of(workspace);
    autofree char *ours = theirs ? git_top_of(here) : NULL;
    if (ours == NULL || text_equal(ours, theirs))
        return NULL;
    autofree char *their_common = git_common_folder(theirs);
    autofree char *our_common = git_common_folder(ours);
    if (our_common == NULL || !text_equal(our_common, their_common))
        return NULL;
    autofree char *joined = path_join(ours, path_rest(workspace, theirs));
    autoresolved folder = resolve_path(joined);
    return folder.file_id.kind == KIND_FOLDER && folder.links.count == 0 ? xstrdup(folder.real)
                                                                         : NULL;
}

char *place_in_current_worktree(const Policy *policy)
{
    const Layers *layers = &policy->layers;
    if (config_last(&layers->launcher, KEY_WORKING_DIRECTORY) == NULL ||
        config_last(&layers->project, KEY_WORKING_DIRECTORY) != NULL ||
        config_last(&layers->command_line, KEY_WORKING_DIRECTORY) != NULL)
        return NULL;
    autofree char *here = current_folder(policy);
    return here ? in_worktree_at(here, policy->scope.workspace) : NULL;
}

static void add(const Policy *policy, Places *places, const char *shown_folder, const char *what,
                const char *launcher, const char *folder)
{
    autofree char *shown = path_abbreviate(shown_folder, policy->scope.home);
    PUSH(places, (Place){xasprintf("%s, %s", shown, what), xstrdup(launcher), xstrdup(folder)});
}

/* A launcher for a folder further up grants more than this one, so it is never the first choice. */
static void add_launchers(const Policy *policy, const char *here, Places *places, Places *wider)
{
    const char *config_folder = policy->input.machine->config_folder;
    autolist names = launcher_names(config_folder);
    EACH(name, &names) {
        AUTO(error_free) Error ignored = {0};
        autoconfig launcher = {0};
        autofree char *workspace = launcher_read(config_folder, *name, &launcher, &ignored)
                                       ? place_of_launcher(policy, &launcher)
                                       : NULL;
        if (workspace == NULL)
            continue;
        autofree char *worktree = in_worktree_at(here, workspace);
        const char *folder = worktree ? worktree : workspace;
        autofree char *what = xasprintf(_("with the launcher %s"), *name);
        if (path_within(here, folder))
            add(policy, text_equal(here, folder) ? places : wider, folder, what, *name, worktree);
    }
}

static void add_for_current_folder(const Policy *policy, Places *places)
{
    autofree char *here = current_folder(policy);
    if (here == NULL || path_within(policy->scope.home, here))
        return;
    Places wider = {0};
    add_launchers(policy, here, places, &wider);
    if (workspace_is_open(policy))
        add(policy, places, here, _("without a launcher"), NULL, here);
    else if (places->count + wider.count > 0)
        add(policy, places, policy->scope.folder, _("without a launcher"), NULL, NULL);
    EACH(place, &wider)
        PUSH(places, *place);
    free(wider.items);
}

Places places_find(const Policy *policy)
{
    Places places = {0};
    autofree char *worktree = place_in_current_worktree(policy);
    if (worktree != NULL) {
        add(policy, &places, worktree, _("in this worktree"), NULL, worktree);
        add(policy, &places, policy->workspace, _("the launcher's own folder"), NULL,
            policy->workspace);
    } else if (policy->scope.launcher == NULL && !workspace_flags_name_path(policy)) {
        add_for_current_folder(policy, &places);
    }
    return places;
}

void places_free(Places *places)
{
    EACH(place, places) {
        free(place->label);
        free(place->launcher);
        free(place->folder);
    }
    free(places->items);
}
