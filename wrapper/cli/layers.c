#include "wrapper/cli/layers.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/question.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/keys.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"

enum {
    MOST_SHOWN = 40,
    ASSUMED_WIDTH = 80
};

static const char *const doubts[] = {
    [DOUBT_APPEARED] = N_("%s has appeared in a folder that a sandbox could write"),
    [DOUBT_CHANGED] = N_("%s has changed in a folder that a sandbox could write"),
    [DOUBT_VANISHED] = N_("%s has vanished from a folder that a sandbox could write"),
    [DOUBT_VARIABLES] = N_("%s sets variables"),
};

static char *find_launcher(const Host *host, const char *name, Error *error)
{
    char *launcher = launcher_find(host->config_folder, name, error);
    autofree char *path = text_before(name, ":ro");
    if (launcher == NULL && access(path, F_OK) == 0)
        advise(error, _("A path needs a slash: ./%s"), name);
    return launcher;
}

/* A relative --block may be meant from the workspace or from here. Blocking both is safe. */
static void add_blocks_from_here(const Invocation *invocation, Config *layer)
{
    EACH(entry, &invocation->layer) {
        if (entry->key != KEY_BLOCKED || strchr("/~", *entry->value) != NULL)
            continue;
        AUTO(error_free) Error ignored = {0};
        autofree char *path = host_absolute(invocation->host, entry->value, &ignored);
        if (path != NULL && access(path, F_OK) == 0)
            config_add(layer, KEY_BLOCKED, path, entry->origin);
    }
}

static char *describe_doubt(const Host *host, const Project *project)
{
    autofree char *path = path_abbreviate(project->path, host->real_home);
    const char *sentence = translate(doubts[project->doubt]);
    const char *gap = strstr(sentence, "%s");
    return xasprintf("%.*s%s%s", (int)(gap - sentence), sentence, path, gap + strlen("%s"));
}

/* Settings are compared, not text, so that no layout of the file can hide a change. */
static void add_missing(const Config *from, const Config *in, const char *sign, List *lines)
{
    EACH(entry, from)
        if (entry->key > KEY_VERSION && !config_has(in, entry->key, entry->value))
            list_take(lines, xasprintf("%s %s: %s", sign, keys[entry->key].name, entry->value));
}

static List describe_change(const Project *project)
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

void layers_show_change(const Host *host, const Project *project)
{
    autofree char *doubt = describe_doubt(host, project);
    autolist lines = describe_change(project);
    say("%s:", doubt);
    Page page = page_for(stderr);
    EACH(line, &lines)
        page_line(&page, **line == '+' ? TONE_WARNING : TONE_CALM, 2, *line);
    if (lines.count == 0)
        page_line(&page, TONE_PLAIN, 2, _("No setting differs."));
    page_print(&page, stderr);
}

static bool approve(const Start *start, Error *error)
{
    const Host *host = start->invocation->host;
    autolist lines = describe_change(&start->project);
    size_t rows = 0;
    EACH(line, &lines) {
        autofree char *shown = text_harmless(*line);
        rows += 1 + strlen(shown) / ASSUMED_WIDTH;
    }
    /* A longer change would scroll its own beginning off the screen. */
    if (start->aim == AIM_RUN && question_possible() && rows <= MOST_SHOWN) {
        layers_show_change(host, &start->project);
        if (question_confirm(_("Accept this?")))
            return project_accept(host, &start->project, error);
    }
    autofree char *doubt = describe_doubt(host, &start->project);
    fail(error, "%s", doubt);
    return advise(error, "%s", _("Read it. To accept it as it now stands: scopeshelf trust"));
}

static bool gather_project(Start *start, Error *error)
{
    Project *project = &start->project;
    for (;; project_free(project)) {
        if (!project_find(start->invocation->host, &start->ledger, project, error) ||
            (project->doubt != DOUBT_NONE && !approve(start, error)))
            return false;
        /* With one that has vanished settled, another may lie further up. */
        if (project->doubt != DOUBT_VANISHED)
            break;
    }
    config_append(&start->layers.project, &project->layer);
    return true;
}

bool layers_gather(Start *start, Error *error)
{
    const Invocation *invocation = start->invocation;
    const Host *host = invocation->host;
    Layers *layers = &start->layers;
    config_append(&layers->command_line, &invocation->layer);
    add_blocks_from_here(invocation, &layers->command_line);
    if (!layers_read_shared(layers, host->config_folder, error))
        return false;
    if (start->aim == AIM_DEFAULTS)
        config_free(&layers->settings);
    if (start->aim >= AIM_CHECK)
        return true;
    if (!gather_project(start, error))
        return false;

    const bool named = invocation->names.count > 0;
    const char *name =
        named ? invocation->names.items[0] : config_value(&layers->project, KEY_LAUNCHER);
    if (name == NULL)
        return true;
    start->scope.launcher = find_launcher(host, name, error);
    if (start->scope.launcher != NULL)
        return launcher_read(host->config_folder, start->scope.launcher, &layers->launcher, error);
    autofree char *word = text_shell_word(name);
    return !named && advise(error, _("%s names it. To create it: scopeshelf new %s"),
                            start->project.path, word);
}
