#include "wrapper/cli/ask_workspace.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/question.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/desktop/window.h"
#include "wrapper/policy/start.h"
#include "wrapper/sandbox/sandbox.h"

/* `objection` is to the last answer, and may be empty. */
static char *ask(const Machine *machine, const char *label, const Error *objection, Error *error)
{
    autofree char *question = xasprintf(_("Which folder should %s work in?"), label);
    if (sandbox_system == SYSTEM_MACOS) {
        autofree char *prompt =
            xasprintf("%s%s%s", question, objection->lines.count > 0 ? "\n" : "",
                      objection->lines.count > 0 ? objection->lines.items[0] : "");
        return macos_choose_folder(machine, prompt, error);
    }
    if (!question_possible()) {
        fail(error, _("%s has no working folder, and there is no terminal to ask on"), label);
        return NULL;
    }
    if (objection->lines.count > 0)
        say_error(objection);
    autofree char *answer = question_ask(question);
    return *answer ? machine_absolute_path(machine, answer, error) : NULL;
}

static bool can_work_in(const Machine *machine, const Config *layer, const char *folder,
                        Error *objection)
{
    autoconfig flags = {0};
    config_append(&flags, layer);
    config_add(&flags, KEY_WORKING_DIRECTORY, folder, (Origin){LAYER_LAUNCHER, NULL});
    autopolicy policy = {0};
    autofree char *valid = text_repair(folder);
    return text_equal(valid, folder)
               ? policy_load(&policy, &(PolicyInput){machine, POLICY_LAUNCHER, .flags = flags},
                             objection)
               : fail(objection,
                      _("cannot pass on %s: it has a control character, or is not UTF-8"), folder);
}

static bool save(const Machine *machine, const char *launcher, const char *folder, Error *error)
{
    autofree char *path = launcher_path(machine->config_folder, launcher);
    autofree char *value = machine_portable_path(machine, folder);
    return launcher_add(path, &(Entry){.key = KEY_WORKING_DIRECTORY, .value = value}, error);
}

char *ask_workspace(const Machine *machine, const char *launcher, const Config *layer, Error *error)
{
    const char *label = config_value(layer, KEY_NAME);
    AUTO(error_free) Error objection = {0};
    for (;;) {
        autofree char *folder = ask(machine, label ? label : launcher, &objection, error);
        if (folder == NULL)
            return NULL;
        error_free(&objection);
        if (can_work_in(machine, layer, folder, &objection))
            return save(machine, launcher, folder, error) ? steal(&folder) : NULL;
    }
}
