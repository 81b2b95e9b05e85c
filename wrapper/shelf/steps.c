/* The editor's first three steps. */
#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/preset.h"
#include "wrapper/shelf/editor.h"

void step_terminal(Editor *editor, Form *form)
{
    const char *usual = config_value(&editor->defaults, KEY_TERMINAL);
    autofree char *label =
        usual ? xasprintf(_("The default: %s"), usual) : xstrdup(_("Your usual one"));
    form_say(
        form, ROW_NOTE,
        _("scopeshelf puts the shell into the sandbox, and not the terminal. So your terminal works as ever, and only what you start in that shell is confined."));
    form_say(form, ROW_HEADING, _("Which terminal shall a new window open in?"));
    form_add(form, ROW_PICK, KEY_TERMINAL, NULL, label);
    EACH(name, &editor->shelf->terminals)
        form_add(form, ROW_PICK, KEY_TERMINAL, *name, *name);
    form_add_values(form, ROW_PICK, &editor->seen, KEY_TERMINAL, "");
}

void step_name(Editor *editor, Form *form)
{
    const char *name = config_value(&editor->draft, KEY_NAME);
    autofree char *short_name =
        editor->short_name ? xstrdup(editor->short_name) : launcher_short_name(name ? name : "");
    autofree char *note =
        xasprintf(_("To start it by hand: scopeshelf shell %s"), *short_name ? short_name : "...");
    form_add(form, ROW_FIELD, KEY_NAME, NULL, _("Name:"));
    form_say(form, ROW_NOTE, note);
}

static void add_list(const Editor *editor, Form *form, Key key, const char *suffix)
{
    form_add_values(form, ROW_TICK, &editor->seen, key, suffix);
    form_add_values(form, ROW_GIVEN, &editor->defaults, key, suffix);
}

static void add_presets(const Editor *editor, Form *form, PresetKind kind)
{
    const Key key = kind == PRESET_FEATURE ? KEY_ENABLE : KEY_PRESETS;
    AUTO(error_free) Error error = {0};
    autopresets presets = {0};
    if (!presets_read(editor->shelf->machine->config_folder, kind, &presets, &error))
        form_say(form, ROW_NOTE, error.lines.items[0]);
    EACH(preset, &presets) {
        const char *description = config_value(&preset->layer, KEY_DESCRIPTION);
        const bool own = config_has(&editor->seen, key, preset->name);
        const bool way_out = config_has(&preset->layer, KEY_TRAITS, TRAIT_WAY_OUT);
        autofree char *label =
            xasprintf("%-16s %s%s%s", preset->name, way_out ? _("(a way out)") : "",
                      way_out ? " " : "", description ? translate(description) : "");
        if (own || preset_applies_here(preset))
            form_add(form,
                     !own && config_has(&editor->defaults, key, preset->name) ? ROW_GIVEN
                                                                              : ROW_TICK,
                     key, preset->name, label);
    }
}

static void add_network(const Editor *editor, Form *form)
{
    static const char *const modes[][2] = {{"open", N_("Open")},
                                           {"filter", N_("Only named hosts; ask for others")},
                                           {"off", N_("Off")}};
    const char *usual = config_value(&editor->defaults, KEY_NETWORK_MODE);
    form_say(form, ROW_HEADING, _("Network"));
    for (size_t i = 0; i < COUNT(modes); i++) {
        const bool inherited = text_equal(modes[i][0], usual ? usual : "open") &&
                               !config_has(&editor->draft, KEY_NETWORK_MODE, modes[i][0]);
        form_add(form, ROW_PICK, KEY_NETWORK_MODE, inherited ? NULL : modes[i][0],
                 translate(modes[i][1]));
    }
    add_list(editor, form, KEY_ALLOW, "");
    form_add(form, ROW_ADD, KEY_ALLOW, NULL, _("A host to allow"));
}

void step_grants(Editor *editor, Form *form)
{
    form_add(form, ROW_FIELD, KEY_WORKING_DIRECTORY, NULL, _("Working folder:"));
    add_list(editor, form, KEY_WRITABLE, _(", writable"));
    add_list(editor, form, KEY_READ_ONLY, _(", read-only"));
    add_list(editor, form, KEY_BLOCKED, _(", blocked"));
    form_add(form, ROW_ADD, KEY_WRITABLE, NULL, _("A path to read and write"));
    form_add(form, ROW_ADD, KEY_READ_ONLY, NULL, _("A path to read"));
    form_add(form, ROW_ADD, KEY_BLOCKED, NULL, _("A path to block, such as .env"));
    add_network(editor, form);
    form_say(form, ROW_HEADING, _("Agents"));
    add_presets(editor, form, PRESET_AGENT);
    form_say(form, ROW_HEADING, _("Hosts of toolchains, and your own presets"));
    add_presets(editor, form, PRESET_TOOLCHAIN);
    add_presets(editor, form, PRESET_USERS);
    add_list(editor, form, KEY_PRESETS, "");
    form_say(form, ROW_HEADING, _("Features"));
    add_presets(editor, form, PRESET_FEATURE);
    add_list(editor, form, KEY_ENABLE, "");
}
