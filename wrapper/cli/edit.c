/* `edit` adds its arguments to a launcher. Without any, the user's editor works on a draft. */
#include <sys/wait.h>

#include "banner/question.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/merge.h"
#include "wrapper/config/schema.h"
#include "wrapper/policy/entries.h"
#include "wrapper/policy/layers.h"
#include "wrapper/policy/start.h"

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

/* Whether a saved entry names the path of a flag, however either of them is spelled. */
static bool names_same_path(const Machine *machine, const Config *saved, const Entry *entry,
                            const Entry *flag)
{
    AUTO(error_free) Error ignored = {0};
    const Entry *named = config_last(saved, KEY_WORKING_DIRECTORY);
    autofree char *workspace = named ? entry_path(machine, named, NULL, &ignored) : NULL;
    autofree char *first = entry_path(machine, entry, workspace, &ignored);
    autofree char *second = entry_path(machine, flag, workspace, &ignored);
    autofree char *old = first ? machine_portable_path(machine, first) : NULL;
    autofree char *new = second ? machine_portable_path(machine, second) : NULL;
    return old != NULL && text_equal(old, new);
}

/* A path is either writable or read-only, so a grant takes the place of its opposite. */
static bool add_flag(const Machine *machine, const Config *saved, const Entry *flag, Change *change,
                     Error *error)
{
    const bool is_grant = flag->key == KEY_WRITABLE || flag->key == KEY_READ_ONLY;
    autofree char *value = entry_portable_value(machine, flag);
    bool is_held = false;
    EACH(entry, saved) {
        const bool grants = entry->key == KEY_WRITABLE || entry->key == KEY_READ_ONLY ||
                            entry->key == KEY_WORKING_DIRECTORY;
        if (!is_grant || !grants || !names_same_path(machine, saved, entry, flag))
            continue;
        if (entry->key == KEY_WORKING_DIRECTORY && flag->key == KEY_READ_ONLY) {
            fail(error, _("%s is the launcher's working folder, which is writable"), value);
            return advise(error, "%s", _("To make all its grants read-only, add --read-only."));
        }
        if (entry->key == flag->key || entry->key == KEY_WORKING_DIRECTORY)
            is_held = true;
        else
            config_add(&change->removed, entry->key, entry->value, entry->origin);
    }
    if (!is_held)
        config_add(&change->added, flag->key, value, flag->origin);
    return true;
}

/* The result is checked as `new` checks a launcher: by making the rules of a start with it. */
static bool add_arguments(const Invocation *invocation, const char *path, Error *error)
{
    const Machine *machine = invocation->machine;
    const Origin origin = {LAYER_LAUNCHER, intern(path)};
    autoconfig saved = {0};
    autochange change = {0};
    if (!schema_read_file(origin, &saved, error))
        return false;
    EACH(flag, &invocation->layer)
        if (!add_flag(machine, &saved, flag, &change, error))
            return false;
    autoconfig result = {0};
    if (!change_preview(origin, &change, &result, error))
        return false;
    /* An error about a new value should not send the user to a file that does not hold it. */
    EACH(entry, &result)
        if (!config_has(&saved, entry->key, entry->value))
            entry->origin = (Origin){LAYER_COMMAND_LINE, NULL};
    autopolicy policy = {0};
    if (!policy_load(&policy, &(PolicyInput){machine, POLICY_LAUNCHER, .flags = result}, error) ||
        !change_save(origin, &change, error))
        return false;
    autofree char *shown = path_abbreviate(path, machine->home);
    if (invocation->quiet == NULL)
        say(_("saved %s. It applies from the next start."), shown);
    return true;
}

int command_edit(const Invocation *invocation, Error *error)
{
    const Machine *machine = invocation->machine;
    autofree char *short_name =
        launcher_find(machine->config_folder, invocation->names.items[0], error);
    if (short_name == NULL)
        return STATUS_FAILURE;
    autofree char *path = launcher_path(machine->config_folder, short_name);
    if (invocation->layer.count > 0)
        return add_arguments(invocation, path, error) ? 0 : STATUS_FAILURE;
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
