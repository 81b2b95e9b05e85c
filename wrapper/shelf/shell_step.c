/* The editor's last step: what this machine has for a shell. */
#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/shelf/editor.h"
#include "wrapper/shelf/tracer.h"

static const char *const startup_names[] = {
    ".zshenv",     ".zprofile", ".zshrc",   ".zlogin",  ".bash_profile",
    ".bash_login", ".bashrc",   ".profile", ".shrc",    ".kshrc",
    ".mkshrc",     ".cshrc",    ".tcshrc",  ".inputrc", ".config/fish/config.fish"};

static void add_shells(const Editor *editor, Form *form)
{
    const Machine *machine = editor->shelf->machine;
    const char *usual = config_value(&editor->defaults, KEY_SHELL);
    autofree char *label = xasprintf(_("The default: %s"), usual ? usual : "$SHELL");
    autolist known = {0};
    form_add(form, ROW_PICK, KEY_SHELL, NULL, label);
    setusershell();
    for (const char *shell; (shell = getusershell()) != NULL;) {
        const char *name = path_name(shell);
        const bool is_shell = text_ends(name, "sh") && !text_equal(name, "rbash");
        autofree char *stored = machine_portable_path(machine, shell);
        if (is_shell && access(shell, X_OK) == 0 && list_add_new(&known, name))
            form_add(form, ROW_PICK, KEY_SHELL, stored, stored);
    }
    endusershell();
    form_add_values(form, ROW_PICK, &editor->seen, KEY_SHELL, "");
}

static void add_path(const Editor *editor, const Scope *scope, Form *form, Key key,
                     const char *path)
{
    autofree char *real = file_real_path(path);
    autofree char *stored = machine_portable_path(editor->shelf->machine, path);
    if (real == NULL || !text_starts(stored, "~/"))
        return;
    const Verdict verdict = scope_decide(scope, real);
    if (config_has(&editor->seen, key, stored) || verdict.zone == ZONE_INVISIBLE)
        form_add(form, ROW_TICK, key, stored, stored);
    else if (zone_is_readable(verdict.zone))
        form_add(form, ROW_GIVEN, key, stored, stored);
}

static void add_paths(const Editor *editor, const Scope *scope, Form *form, Key key,
                      const List *paths)
{
    const size_t before = form->count;
    EACH(path, paths)
        if (**path == '/')
            add_path(editor, scope, form, key, *path);
    form_add_values(form, ROW_TICK, &editor->seen, key, "");
    if (form->count == before)
        form_say(form, ROW_NOTE, _("None in your home."));
}

static void trace_once(Editor *editor, const Scope *scope)
{
    if (text_equal(editor->traced_shell, scope->shell))
        return;
    display_draw(&(View){_("Starting your shell in a throwaway sandbox, to see what it loads..."),
                         "", .top = 0},
                 &(Lines){0});
    free(editor->traced_shell);
    list_free(&editor->traced);
    editor->traced_shell = xstrdup(scope->shell);
    editor->traced = tracer_run(editor->shelf->machine, scope);
}

void step_shell(Editor *editor, Form *form)
{
    const Machine *machine = editor->shelf->machine;
    AUTO(error_free) Error error = {0};
    autoscope scope = {0};
    add_shells(editor, form);
    if (!editor_resolve(editor, &scope, &error)) {
        form_say(form, ROW_HEADING, error.lines.items[0]);
        for (Key key = KEY_STARTUP_FILES; key <= KEY_PROGRAM_FOLDERS; key++)
            form_add_values(form, ROW_TICK, &editor->seen, key, "");
        return;
    }
    trace_once(editor, &scope);

    autolist startup = {0};
    autolist loaded = {0};
    for (size_t i = 0; i < COUNT(startup_names); i++)
        list_take(&startup, path_join(machine->home, startup_names[i]));
    EACH(path, &editor->traced)
        if (!list_has(&startup, *path))
            list_add(&loaded, *path);
    EACH(notice, &scope.notices)
        if (notice->kind == NOTICE_NOT_GRANTED)
            list_add_new(&loaded, notice->subject);
    const char *search_path = list_value(&machine->environment, "PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");

    form_say(form, ROW_HEADING, _("Startup files, read-only"));
    add_paths(editor, &scope, form, KEY_STARTUP_FILES, &startup);
    form_say(form, ROW_HEADING, _("Files that they load. Leave out those with secrets."));
    add_paths(editor, &scope, form, KEY_LOADED_FILES, &loaded);
    form_say(form, ROW_HEADING, _("Program folders, read-only"));
    add_paths(editor, &scope, form, KEY_PROGRAM_FOLDERS, &folders);
}
