#include "wrapper/shelf/editor.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/json.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/shelf/steps.h"

/* The editor rewrites these keys, and leaves the rest of the file as it is. */
static const Key edited_keys[] = {KEY_NAME,
                                  KEY_TERMINAL,
                                  KEY_PRESETS,
                                  KEY_ENABLE,
                                  KEY_WRITABLE,
                                  KEY_READ_ONLY,
                                  KEY_BLOCKED,
                                  KEY_BLOCKED_PATTERNS,
                                  KEY_NETWORK_MODE,
                                  KEY_ALLOW,
                                  KEY_SHELL,
                                  KEY_STARTUP_FILES,
                                  KEY_LOADED_FILES,
                                  KEY_PROGRAM_FOLDERS,
                                  KEY_WORKING_DIRECTORY,
                                  KEY_SECRETS,
                                  KEY_MEMORY,
                                  KEY_PROCESSES,
                                  KEY_CHECKPOINTS,
                                  KEY_QUESTIONS};

static void editor_free(Editor *editor)
{
    free(editor->short_name);
    free(editor->path);
    free(editor->original);
    config_free(&editor->draft);
    config_free(&editor->seen);
    config_free(&editor->defaults);
    free(editor->traced_shell);
    list_free(&editor->traced);
}

static Origin origin_of(const Editor *editor, const char *path)
{
    return (Origin){editor->is_defaults ? LAYER_SETTINGS : LAYER_LAUNCHER, path};
}

static bool load(Editor *editor, Error *error)
{
    autofree char *settings = path_join(editor->machine->config_folder, "settings.json");
    size_t length;
    if (editor->is_defaults)
        editor->path = xstrdup(settings);
    else if (access(settings, F_OK) == 0 &&
             !schema_read_file((Origin){LAYER_SETTINGS, settings}, &editor->defaults, error))
        return false;
    if (editor->path == NULL || (editor->is_defaults && access(settings, F_OK) != 0))
        return true;
    editor->original = json_read_text(editor->path, &length, error);
    return editor->original != NULL &&
           schema_read_text(editor->original, length, origin_of(editor, editor->path),
                            &editor->draft, error);
}

static char *text_of(const Editor *editor, Error *error)
{
    autojson *json = editor->original ? json_parse(editor->original, strlen(editor->original),
                                                   editor->path, error)
                                      : schema_write(&(Config){0});
    for (size_t i = 0; i < COUNT(edited_keys); i++) {
        schema_remove_key(json, edited_keys[i]);
        EACH(entry, &editor->draft)
            if (entry->key == edited_keys[i])
                schema_write_entry(json, entry);
    }
    return json_format(json);
}

static char *unused_short_name(const Editor *editor, Error *error)
{
    const char *name = config_value(&editor->draft, KEY_NAME);
    autofree char *short_name = launcher_short_name(name ? name : "");
    autolist taken = launcher_names(editor->machine->config_folder);
    if (*short_name == '\0')
        fail(error, "%s", _("a launcher's name needs a letter or a digit"));
    else if (list_has(&taken, short_name))
        fail(error, _("the launcher %s exists already"), short_name);
    return error->lines.count == 0 ? steal(&short_name) : NULL;
}

static bool check_name(Editor *editor, Error *error)
{
    autofree char *short_name = editor->path == NULL ? unused_short_name(editor, error) : NULL;
    return editor->path != NULL || short_name != NULL;
}

static bool check_draft(Editor *editor, Error *error)
{
    autoscope scope = {0};
    return draft_scope(editor, &scope, error);
}

static bool save(Editor *editor, Error *error)
{
    const bool is_new = editor->path == NULL;
    autofree char *short_name = is_new ? unused_short_name(editor, error) : NULL;
    if ((is_new && short_name == NULL) || !check_draft(editor, error))
        return false;
    autofree char *path =
        is_new ? launcher_path(editor->machine->config_folder, short_name) : xstrdup(editor->path);
    autofree char *text = text_of(editor, error);
    autoconfig checked = {0};
    if (!schema_read_text(text, strlen(text), origin_of(editor, path), &checked, error))
        return false;
    if (editor->original != NULL)
        return launcher_replace(path, editor->original, text, error);
    if (!file_save(path, text, false))
        return fail(error, _("cannot write %s: %s"), path, translate_errno(errno));
    editor->short_name = steal(&short_name);
    return true;
}

static const struct {
    const char *title;
    void (*add_rows)(Editor *editor, Form *form);
    bool (*finish)(Editor *editor, Error *error); /* if set, it must succeed for the step to end */
} steps[] = {{N_("Terminal"), step_terminal, NULL},
             {N_("Name"), step_name, check_name},
             {N_("Grants"), step_grants, check_draft},
             {N_("Shell"), step_shell, save}};

enum {
    LAST_STEP = COUNT(steps) - 1
};

static char *title_of(const Editor *editor, size_t step)
{
    if (editor->is_defaults)
        return xstrdup(_("Defaults for all launchers"));
    return xasprintf(_("%s, step %zu of %zu: %s"),
                     editor->short_name ? editor->short_name : _("New launcher"), step + 1,
                     COUNT(steps), translate(steps[step].title));
}

static bool may_leave(bool changed)
{
    autolist choices = {0};
    LIST_ADD(&choices, _("Go on editing"), _("Leave without saving"));
    return !changed || dialog_choose(_("Nothing is saved yet"), &choices) == choices.count;
}

static void ask_for(Editor *editor, const Row *row, int key, const View *view, const Lines *lines,
                    Error *error)
{
    const Machine *machine = editor->machine;
    const char *known = row->kind == ROW_FIELD ? config_value(&editor->draft, row->key) : NULL;
    const char typed[] = {(char)(key > ' ' ? key : 0), '\0'};
    autofree char *text = dialog_read(*view, lines,
                                      (Prompt){row->label, known && *typed == '\0' ? known : typed,
                                               form_takes_path(row->key) ? machine : NULL});
    if (text != NULL)
        form_enter(machine, row, text, &editor->draft, error);
}

/* The message is the error, or else the whole text of a selected row that is too wide to show. */
static char *message_for(const Error *error, const Lines *lines, size_t selected)
{
    EACH(line, lines)
        if (error->lines.count == 0 && line->item == selected &&
            page_cells(line->text) > display_width())
            return xstrdup(line->text);
    return list_join(&error->lines, " ");
}

/* Returns the key that ends the step: PRESS_LEFT, PRESS_RIGHT or PRESS_ESCAPE. */
static int run_step(Editor *editor, size_t step, Error *error)
{
    autofree char *title = title_of(editor, step);
    View view = {
        title,
        editor->is_defaults
            ? _("Space ticks. Tab goes to Save. Esc leaves.")
            : _("Space ticks. Enter edits. Tab: next step. Left: the step before. Esc leaves."),
        .selected = 1};
    for (int key = PRESS_NOTHING;;) {
        autoform form = {0};
        autolines lines = {0};
        EACH(entry, &editor->draft)
            if (!config_has(&editor->seen, entry->key, entry->value))
                config_add(&editor->seen, entry->key, entry->value, entry->origin);
        steps[step].add_rows(editor, &form);
        form_add_text(&form, ROW_NEXT, step == LAST_STEP ? _("Save") : _("Next"));
        display_move(&view, key, form_lay_out(&form, &editor->draft, &lines));
        if (step == LAST_STEP && key == PRESS_TAB)
            view.selected = lines.items[lines.count - 1].item;
        autofree char *message = message_for(error, &lines, view.selected);
        view.message = message;
        display_draw(&view, &lines);
        if ((key = display_key(false)) != PRESS_NOTHING)
            error_free(error);

        const Row *row = form_row(&form, view.selected);
        const bool acts = key == ' ' || key == PRESS_ENTER;
        const bool types = key != ' ' && key_is_text(key);
        if (key == PRESS_LEFT || key == PRESS_ESCAPE)
            return key;
        if (step < LAST_STEP && (key == PRESS_TAB || key == PRESS_RIGHT))
            return PRESS_RIGHT;
        if (acts && row->kind == ROW_NEXT)
            return PRESS_RIGHT;
        if ((acts || types) && (row->kind == ROW_FIELD || row->kind == ROW_ADD))
            ask_for(editor, row, key, &view, &lines, error);
        else if (acts)
            form_toggle(row, &editor->draft);
    }
}

static bool run(Editor *editor)
{
    AUTO(error_free) Error error = {0};
    if (!load(editor, &error)) {
        autofree char *text = list_join(&error.lines, "\n");
        dialog_show(_("This file cannot be edited here"), text);
        return false;
    }
    autofree char *before = text_of(editor, &error);
    const size_t first = editor->is_defaults ? LAST_STEP : 0;
    for (size_t step = first; step <= LAST_STEP;) {
        const int key = run_step(editor, step, &error);
        autofree char *now = text_of(editor, &error);
        if (key == PRESS_ESCAPE && may_leave(!text_equal(before, now)))
            return false;
        step -= key == PRESS_LEFT && step > first;
        step += key == PRESS_RIGHT &&
                (steps[step].finish == NULL || steps[step].finish(editor, &error));
    }
    return true;
}

/* Suggests the current folder, because a new user is most likely in their project already. */
static void suggest_folder(Editor *editor)
{
    const Machine *machine = editor->machine;
    if (machine->current_folder == NULL || path_within(machine->home, machine->current_folder))
        return;
    autofree char *folder = machine_portable_path(machine, machine->current_folder);
    config_add(&editor->draft, KEY_NAME, path_name(folder), origin_of(editor, NULL));
    config_add(&editor->draft, KEY_WORKING_DIRECTORY, folder, origin_of(editor, NULL));
}

char *editor_run(const Machine *machine, const List *terminals, const char *short_name)
{
    AUTO(editor_free) Editor editor = {machine, terminals, .short_name = xstrdup(short_name)};
    if (short_name != NULL)
        editor.path = launcher_path(machine->config_folder, short_name);
    else
        suggest_folder(&editor);
    return run(&editor) ? steal(&editor.short_name) : NULL;
}

void editor_run_defaults(const Machine *machine)
{
    AUTO(editor_free) Editor editor = {machine, .is_defaults = true};
    run(&editor);
}
