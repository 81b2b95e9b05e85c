/* The editor works on a draft, which replaces the launcher only once it is valid. */
#include <sys/wait.h>

#include "banner/question.h"
#include "base/file.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/merge.h"
#include "wrapper/config/schema.h"

static const char *editor_of(const Machine *machine)
{
    const char *visual = list_value(&machine->environment, "VISUAL");
    const char *editor = visual && *visual ? visual : list_value(&machine->environment, "EDITOR");
    return editor && *editor ? editor : "/usr/bin/vi";
}

/* $EDITOR is a shell command by convention, as in "code --wait". */
static bool run_editor(const Machine *machine, const char *draft, Error *error)
{
    autofree char *script = xasprintf("%s \"$1\"", editor_of(machine));
    const pid_t child = fork();
    if (child == 0) {
        execl("/bin/sh", "sh", "-c", script, "sh", draft, NULL);
        _exit(STATUS_NOT_FOUND);
    }
    void (*handler)(int) = signal(SIGINT, SIG_IGN);
    int status = -1;
    const bool succeeded = child > 0 && waitpid(child, &status, 0) == child && status == 0;
    signal(SIGINT, handler);
    return succeeded ||
           fail(error, _("the editor (%s) failed, so nothing was saved"), editor_of(machine));
}

static char *read_valid(const Machine *machine, const char *draft, Error *error)
{
    size_t length;
    autofree char *text = json_read_text(draft, &length, error);

    AUTO(layers_free) Layers layers = {0};
    AUTO(merged_free) Merged merged = {0};
    const bool valid =
        text != NULL &&
        schema_read_text(text, length, (Origin){LAYER_LAUNCHER, draft}, &layers.launcher, error) &&
        merge_layers(&layers, machine->config_folder, &merged, error);
    return valid ? steal(&text) : NULL;
}

static char *edit_until_valid(const Machine *machine, const char *draft, Error *error)
{
    while (run_editor(machine, draft, error)) {
        char *text = read_valid(machine, draft, error);
        if (text != NULL || !question_possible())
            return text;
        say_error(error);
        error_free(error);
        if (!question_confirm(_("Edit it again?"))) {
            fail(error, "%s", _("the launcher is unchanged"));
            break;
        }
    }
    return NULL;
}

int command_edit(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *short_name =
        launcher_find(machine->config_folder, invocation->names.items[0], error);
    if (short_name == NULL)
        return STATUS_FAILURE;
    autofree char *path = launcher_path(machine->config_folder, short_name);
    size_t length;
    autofree char *original = json_read_text(path, &length, error);
    if (original == NULL)
        return STATUS_FAILURE;
    /* The draft is kept in the state folder, where no sandbox can reach it. */
    autofree char *draft = xasprintf("%s/draft-%s.XXXXXX.json", machine->state_folder, short_name);
    autoclose int fd =
        folder_create(machine->state_folder) ? mkstemps(draft, (int)strlen(".json")) : -1;
    if (fd < 0 || !file_write_all(fd, original, length)) {
        fail(error, _("cannot write %s: %s"), draft, translate_errno(errno));
        if (fd >= 0)
            unlink(draft);
        return STATUS_FAILURE;
    }
    close_descriptor(&fd);

    autofree char *text = edit_until_valid(machine, draft, error);
    const bool saved = text != NULL && (text_equal(text, original) ||
                                        launcher_replace(path, original, text, error));
    autofree char *edited = file_read(draft, JSON_MAX_BYTES, NULL);
    if (saved || text_equal(edited, original))
        unlink(draft);
    else
        advise(error, _("Your version is kept in %s"), draft);
    return saved ? 0 : STATUS_FAILURE;
}
