#include "wrapper/shelf/steps.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/preset.h"
#include "wrapper/policy/secrets.h"
#include "wrapper/policy/start.h"
#include "wrapper/shelf/tracer.h"

static PolicyInput draft_input(const Editor *editor)
{
    return (PolicyInput){editor->machine, editor->is_defaults ? POLICY_SETTINGS : POLICY_LAUNCHER,
                         .flags = editor->draft};
}

bool draft_scope(const Editor *editor, Scope *scope, Error *error)
{
    autopolicy policy = {0};
    const PolicyInput input = draft_input(editor);
    if (!policy_load(&policy, &input, error))
        return false;
    *scope = policy.scope;
    policy.scope = (Scope){0};
    return true;
}

void step_terminal(Editor *editor, Form *form)
{
    const char *usual = config_value(&editor->defaults, KEY_TERMINAL);
    autofree char *label =
        usual ? xasprintf(_("The default: %s"), usual) : xstrdup(_("Your usual one"));
    form_add_text(
        form, ROW_NOTE,
        _("scopeshelf puts the shell into the sandbox, and not the terminal. So your terminal works as ever, and only what you start in that shell is confined."));
    form_add_text(form, ROW_HEADING, _("Which terminal shall a new window open in?"));
    form_add(form, ROW_RADIO, KEY_TERMINAL, NULL, label);
    EACH(name, editor->terminals)
        form_add(form, ROW_RADIO, KEY_TERMINAL, *name, *name);
    form_add_values(form, ROW_RADIO, &editor->seen, KEY_TERMINAL, "");
}

void step_name(Editor *editor, Form *form)
{
    const char *name = config_value(&editor->draft, KEY_NAME);
    autofree char *short_name =
        editor->short_name ? xstrdup(editor->short_name) : launcher_short_name(name ? name : "");
    autofree char *note =
        xasprintf(_("To start it by hand: scopeshelf shell %s"), *short_name ? short_name : "...");
    form_add(form, ROW_FIELD, KEY_NAME, NULL, _("Name:"));
    form_add_text(form, ROW_NOTE, note);
}

static void add_list(const Editor *editor, Form *form, Key key, const char *suffix)
{
    form_add_values(form, ROW_CHECKBOX, &editor->seen, key, suffix);
    form_add_values(form, ROW_INHERITED, &editor->defaults, key, suffix);
}

static void add_presets(const Editor *editor, Form *form, PresetKind kind)
{
    const Key key = kind == PRESET_FEATURE ? KEY_ENABLE : KEY_PRESETS;
    AUTO(error_free) Error error = {0};
    autopresets presets = {0};
    if (!presets_read(editor->machine->config_folder, kind, &presets, &error))
        form_add_text(form, ROW_NOTE, error.lines.items[0]);
    EACH(preset, &presets) {
        const char *description = config_value(&preset->layer, KEY_DESCRIPTION);
        const bool own = config_has(&editor->seen, key, preset->name);
        const bool way_out = config_has(&preset->layer, KEY_TRAITS, TRAIT_WAY_OUT);
        autofree char *label =
            xasprintf("%-16s %s%s%s", preset->name, way_out ? _("(a way out)") : "",
                      way_out ? " " : "", description ? translate(description) : "");
        if (own || preset_applies_here(preset))
            form_add(form,
                     !own && config_has(&editor->defaults, key, preset->name) ? ROW_INHERITED
                                                                              : ROW_CHECKBOX,
                     key, preset->name, label);
    }
}

static void add_network(const Editor *editor, Form *form)
{
    static const char *const modes[][2] = {{"open", N_("Open")},
                                           {"filter", N_("Only named hosts; ask for others")},
                                           {"off", N_("Off")}};
    const char *usual = config_value(&editor->defaults, KEY_NETWORK_MODE);
    form_add_text(form, ROW_HEADING, _("Network"));
    for (size_t i = 0; i < COUNT(modes); i++) {
        const bool inherited = text_equal(modes[i][0], usual ? usual : "open") &&
                               !config_has(&editor->draft, KEY_NETWORK_MODE, modes[i][0]);
        form_add(form, ROW_RADIO, KEY_NETWORK_MODE, inherited ? NULL : modes[i][0],
                 translate(modes[i][1]));
    }
    add_list(editor, form, KEY_ALLOW, "");
    form_add(form, ROW_ADD, KEY_ALLOW, NULL, _("A host to allow"));
}

/* The form is made anew for each keystroke, so this reads the layers and surveys nothing. */
static void add_secrets(const Editor *editor, Form *form)
{
    AUTO(error_free) Error ignored = {0};
    autopolicy policy = {0};
    autolist names = {0};
    const PolicyInput input = draft_input(editor);
    if (policy_read(&policy, &input, &ignored))
        secrets_to_offer(&policy, &policy.merged.config, &names);
    form_add_text(form, ROW_HEADING, _("Keys that it can use, but never sees"));
    add_list(editor, form, KEY_SECRETS, "");
    EACH(name, &names)
        form_add(form, ROW_CHECKBOX, KEY_SECRETS, *name, *name);
    form_add(form, ROW_ADD, KEY_SECRETS, NULL, _("A key, as NAME or NAME@HOST"));
}

void step_grants(Editor *editor, Form *form)
{
    form_add(form, ROW_FIELD, KEY_WORKING_DIRECTORY, NULL, _("Working folder:"));
    add_list(editor, form, KEY_WRITABLE, _(", writable"));
    add_list(editor, form, KEY_READ_ONLY, _(", read-only"));
    add_list(editor, form, KEY_BLOCKED, _(", blocked"));
    add_list(editor, form, KEY_BLOCKED_PATTERNS, _(", blocked"));
    form_add(form, ROW_ADD, KEY_WRITABLE, NULL, _("A path to read and write"));
    form_add(form, ROW_ADD, KEY_READ_ONLY, NULL, _("A path to read"));
    form_add(form, ROW_ADD, KEY_BLOCKED, NULL, _("A path to block, such as .env"));
    form_add(form, ROW_ADD, KEY_BLOCKED_PATTERNS, NULL, _("A pattern to block, such as *.pem"));
    add_network(editor, form);
    form_add_text(form, ROW_HEADING, _("Agents"));
    add_presets(editor, form, PRESET_AGENT);
    form_add_text(form, ROW_HEADING, _("Hosts of toolchains, and your own presets"));
    add_presets(editor, form, PRESET_TOOLCHAIN);
    add_presets(editor, form, PRESET_USERS);
    add_list(editor, form, KEY_PRESETS, "");
    form_add_text(form, ROW_HEADING, _("Features"));
    add_presets(editor, form, PRESET_FEATURE);
    add_list(editor, form, KEY_ENABLE, "");
    add_secrets(editor, form);
    form_add_text(form, ROW_HEADING, _("Caps for the whole sandbox"));
    form_add(form, ROW_FIELD, KEY_MEMORY, NULL, _("Memory, such as 8G:"));
    form_add(form, ROW_FIELD, KEY_PROCESSES, NULL, _("Processes and threads:"));
    form_add_text(form, ROW_HEADING, _("Undo"));
    form_add(form, ROW_CHECKBOX, KEY_CHECKPOINTS, "false", _("Take no checkpoints"));
    form_add_text(form, ROW_HEADING, _("Questions"));
    form_add(form, ROW_CHECKBOX, KEY_QUESTIONS, "false", _("Ask nothing at the start"));
}

static const char *const startup_names[] = {
    ".zshenv",     ".zprofile", ".zshrc",   ".zlogin",  ".bash_profile",
    ".bash_login", ".bashrc",   ".profile", ".shrc",    ".kshrc",
    ".mkshrc",     ".cshrc",    ".tcshrc",  ".inputrc", ".config/fish/config.fish"};

static void add_shells(const Editor *editor, Form *form)
{
    const Machine *machine = editor->machine;
    const char *usual = config_value(&editor->defaults, KEY_SHELL);
    autofree char *label = xasprintf(_("The default: %s"), usual ? usual : "$SHELL");
    autolist known = {0};
    form_add(form, ROW_RADIO, KEY_SHELL, NULL, label);
    setusershell();
    for (const char *shell; (shell = getusershell()) != NULL;) {
        const char *name = path_name(shell);
        const bool is_shell = text_ends(name, "sh") && !text_equal(name, "rbash");
        autofree char *stored = machine_portable_path(machine, shell);
        if (is_shell && access(shell, X_OK) == 0 && list_add_new(&known, name))
            form_add(form, ROW_RADIO, KEY_SHELL, stored, stored);
    }
    endusershell();
    form_add_values(form, ROW_RADIO, &editor->seen, KEY_SHELL, "");
}

static void add_path(const Editor *editor, const Scope *scope, Form *form, Key key,
                     const char *path)
{
    autofree char *real = file_real_path(path);
    autofree char *stored = machine_portable_path(editor->machine, path);
    if (real == NULL || !text_starts(stored, "~/"))
        return;
    const Verdict verdict = scope_decide(scope, real);
    if (config_has(&editor->seen, key, stored) || verdict_hides(verdict))
        form_add(form, ROW_CHECKBOX, key, stored, stored);
    else if (zone_is_readable(verdict.zone))
        form_add(form, ROW_INHERITED, key, stored, stored);
}

static void add_paths(const Editor *editor, const Scope *scope, Form *form, Key key,
                      const List *paths)
{
    const size_t before = form->count;
    EACH(path, paths)
        if (**path == '/')
            add_path(editor, scope, form, key, *path);
    form_add_values(form, ROW_CHECKBOX, &editor->seen, key, "");
    if (form->count == before)
        form_add_text(form, ROW_NOTE, _("None in your home."));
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
    editor->traced = tracer_run(editor->machine, scope);
}

void step_shell(Editor *editor, Form *form)
{
    const Machine *machine = editor->machine;
    AUTO(error_free) Error error = {0};
    autoscope scope = {0};
    add_shells(editor, form);
    if (!draft_scope(editor, &scope, &error)) {
        form_add_text(form, ROW_HEADING, error.lines.items[0]);
        form_add_values(form, ROW_CHECKBOX, &editor->seen, KEY_STARTUP_FILES, "");
        form_add_values(form, ROW_CHECKBOX, &editor->seen, KEY_LOADED_FILES, "");
        form_add_values(form, ROW_CHECKBOX, &editor->seen, KEY_PROGRAM_FOLDERS, "");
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
        if (notice->kind == NOTICE_NOT_GRANTED || notice->kind == NOTICE_LEFT_OUT)
            list_add_new(&loaded, notice->subject);
    const char *search_path = list_value(&machine->environment, "PATH");
    autolist folders = list_split(search_path ? search_path : "", ":");

    form_add_text(form, ROW_HEADING, _("Startup files, read-only"));
    add_paths(editor, &scope, form, KEY_STARTUP_FILES, &startup);
    form_add_text(form, ROW_HEADING, _("Files that they load. Leave out those with secrets."));
    add_paths(editor, &scope, form, KEY_LOADED_FILES, &loaded);
    form_add_text(form, ROW_HEADING, _("Program folders, read-only"));
    add_paths(editor, &scope, form, KEY_PROGRAM_FOLDERS, &folders);
}
