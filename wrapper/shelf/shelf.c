#include "wrapper/shelf/shelf.h"

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/json.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/schema.h"
#include "wrapper/config/system.h"
#include "wrapper/policy/entries.h"
#include "wrapper/shelf/dialog.h"
#include "wrapper/shelf/editor.h"
#include "wrapper/shelf/subcommand.h"

enum {
    MAX_CARD_WIDTH = 76,
    FRAME_WIDTH = 4
};

typedef struct {
    const Machine *machine;
    const List *terminals;
    List names;
    cJSON *shells; /* the running sandboxes, as `ps --json` lists them */
    View view;
    char *message;
} Overview;

static char *describe_running(const Overview *overview, const char *name)
{
    autolist ids = {0};
    const cJSON *shell;
    cJSON_ArrayForEach(shell, overview->shells)
    {
        const char *id = json_string(shell, "id");
        if (text_equal(json_string(shell, "launcher"), name))
            list_take(&ids, json_string(shell, "card") ? xasprintf(_("%s: a card waits"), id)
                                                       : xstrdup(id));
    }
    autofree char *joined = list_join(&ids, ", ");
    return ids.count > 0 ? xasprintf(_("Running: %zu (%s)"), ids.count, joined)
                         : xstrdup(_("Not running"));
}

static List facts_of(const Overview *overview, const char *name, Config *config)
{
    const char *folder = overview->machine->config_folder;
    autofree char *settings = xasprintf("%s/settings.json", folder);
    AUTO(error_free) Error ignored = {0};
    Error error = {0};
    schema_read_file((Origin){LAYER_SETTINGS, settings}, config, &ignored);
    if (!launcher_read(folder, name, config, &error))
        return error.lines;
    const char *workspace = config_value(config, KEY_WORKING_DIRECTORY);
    const char *terminal = config_value(config, KEY_TERMINAL);
    const char *mode = config_value(config, KEY_NETWORK_MODE);
    autofree char *running = describe_running(overview, name);
    List facts = {0};
    list_add(&facts, workspace ? workspace : _("no working folder"));
    list_take(&facts,
              xasprintf(_("Terminal: %s   Network: %s   %s"), terminal ? terminal : _("usual"),
                        text_equal(mode, "off")      ? _("off")
                        : text_equal(mode, "filter") ? _("filtered")
                                                     : _("open"),
                        running));
    return facts;
}

static char *card_border(const char *left, const char *text, size_t width, const char *right)
{
    autofree char *shown = text_escape(text);
    const size_t cells = page_cells(shown);
    autofree char *fitted = text_fitted(text, MIN(cells, width));
    Buffer line = {0};
    buffer_printf(&line, "%s─%s", left, fitted);
    for (size_t i = MIN(cells, width); i <= width; i++)
        buffer_add(&line, "─");
    buffer_add(&line, right);
    return buffer_finish(&line);
}

static void add_card(const Overview *overview, size_t item, Lines *lines)
{
    const char *name = overview->names.items[item - 1];
    const size_t room = display_width();
    const size_t width = MIN(room, MAX_CARD_WIDTH) - FRAME_WIDTH;
    autoconfig config = {0};
    autolist facts = facts_of(overview, name, &config);
    const char *label = config_value(&config, KEY_NAME);
    autofree char *heading = label && !text_equal(label, name) ? xasprintf(" %s (%s) ", label, name)
                                                               : xasprintf(" %s ", name);
    lines_take(lines, TONE_PLAIN, item, card_border("╭", heading, width, "╮"));
    EACH(fact, &facts) {
        autofree char *fitted = text_fitted(*fact, width);
        lines_take(lines, TONE_PLAIN, item, xasprintf("│ %s │", fitted));
    }
    lines_take(lines, TONE_PLAIN, item, card_border("╰", "", width, "╯"));
}

static void reload_and_select(Overview *overview, const char *name)
{
    list_free(&overview->names);
    overview->names = launcher_names(overview->machine->config_folder);
    EACH(other, &overview->names)
        if (text_equal(*other, name))
            overview->view.selected = (size_t)(other - overview->names.items) + 1;
    overview->view.selected = MIN(overview->view.selected, overview->names.count);
}

/* Shows and frees a command's output: as the message if it fits, or else on a screen of its own. */
static void show_output(Overview *overview, char *output)
{
    autofree char *text = output;
    autolist lines = list_split(text, "\n");
    if (lines.count > 1 || strlen(text) > display_width())
        dialog_show("scopeshelf", text);
    else if (lines.count == 1)
        overview->message = xstrdup(lines.items[0]);
}

static void create(Overview *overview, const char *name)
{
    (void)name;
    autofree char *made = editor_run(overview->machine, overview->terminals, NULL);
    reload_and_select(overview, made);
    overview->message = made ? xasprintf(_("Saved. Enter starts %s here."), made) : NULL;
}

static void edit(Overview *overview, const char *name)
{
    free(editor_run(overview->machine, overview->terminals, name));
}

static void edit_defaults(Overview *overview, const char *name)
{
    (void)name;
    editor_run_defaults(overview->machine);
}

static void open_window(Overview *overview, const char *name)
{
    show_output(overview, SUBCOMMAND(overview->machine, "open", name));
}

static void make_starter(Overview *overview, const char *name)
{
    const bool on_macos = system_selected() == SYSTEM_MACOS;
    const char *const flags[] = {on_macos ? "--dock" : "--desktop", "--iterm"};
    autolist choices = {0};
    if (on_macos)
        LIST_ADD(&choices, _("a starter for the Dock"), _("a profile for iTerm2"));
    else
        list_add(&choices, _("an entry for a Linux desktop"));
    const size_t choice = dialog_choose(_("Make a starter"), &choices);
    if (choice > 0 && choice <= COUNT(flags))
        show_output(overview, SUBCOMMAND(overview->machine, "starter", name, flags[choice - 1]));
}

static void show_log(Overview *overview, const char *name)
{
    autofree char *title = xasprintf(_("The log of %s"), name);
    autofree char *text = SUBCOMMAND(overview->machine, "log", name);
    dialog_show(title, *text ? text : _("Nothing has happened yet."));
}

static void revoke_grant(Overview *overview, const char *name)
{
    autolist ids = {0};
    autolist grants = {0};
    autolist choices = {0};
    const cJSON *shell;
    cJSON_ArrayForEach(shell, overview->shells)
    {
        if (text_equal(json_string(shell, "launcher"), name))
            json_read_list(shell, "allowed", &grants);
        while (ids.count < grants.count) {
            autofree char *shown =
                path_abbreviate(grants.items[ids.count], overview->machine->real_home);
            list_take(&choices, xasprintf("%s  %s", json_string(shell, "id"), shown));
            list_add(&ids, json_string(shell, "id"));
        }
    }
    const size_t choice = grants.count > 0 ? dialog_choose(_("Revoke a grant"), &choices) : 0;
    if (grants.count == 0)
        overview->message =
            xstrdup(_("No running shell of it has been allowed more since its start."));
    else if (choice > 0)
        show_output(overview, SUBCOMMAND(overview->machine, "revoke", grants.items[choice - 1],
                                         "--id", ids.items[choice - 1]));
}

static char *workspace_of(const Overview *overview, const char *name)
{
    AUTO(error_free) Error ignored = {0};
    autoconfig config = {0};
    const Entry *folder = launcher_read(overview->machine->config_folder, name, &config, &ignored)
                              ? config_last(&config, KEY_WORKING_DIRECTORY)
                              : NULL;
    return folder ? entry_path(overview->machine, folder, NULL, &ignored) : NULL;
}

/* Each line of `checkpoints` that is one starts with its number. */
static void undo(Overview *overview, const char *name)
{
    autofree char *folder = workspace_of(overview, name);
    autofree char *text =
        folder ? SUBCOMMAND(overview->machine, "checkpoints", "--in", folder) : xstrdup("");
    autolist lines = list_split(text, "\n");
    autolist choices = {0};
    for (size_t i = lines.count; i-- > 0;)
        if (strtol(lines.items[i], NULL, 10) > 0)
            list_add(&choices, lines.items[i]);
    if (choices.count == 0)
        overview->message = xstrdup(_("Its working folder has no checkpoints."));
    const size_t choice =
        choices.count > 0 ? dialog_choose(_("Go back to a checkpoint"), &choices) : 0;
    if (choice == 0)
        return;
    autofree char *number = xasprintf("%ld", strtol(choices.items[choice - 1], NULL, 10));
    autofree char *plan =
        SUBCOMMAND(overview->machine, "undo", "--in", folder, "--to", number, "--dry-run");
    dialog_show(_("This is what would be taken back"), plan);
    autolist answers = {0};
    LIST_ADD(&answers, _("Leave it as it is"), _("Take it back"));
    if (dialog_choose(_("Take this back?"), &answers) != answers.count)
        return;
    autofree char *result =
        SUBCOMMAND(overview->machine, "undo", "--in", folder, "--to", number, "--yes");
    dialog_show(_("Undo"), result);
}

static void remove_launcher(Overview *overview, const char *name)
{
    autofree char *title = xasprintf(_("Remove %s and its starters?"), name);
    autolist choices = {0};
    LIST_ADD(&choices, _("Keep it"), _("Remove it, and keep its history"),
             _("Remove it with its history and caches"));
    const size_t choice = dialog_choose(title, &choices);
    if (choice > 1)
        show_output(overview, SUBCOMMAND(overview->machine, "remove", name,
                                         choice == choices.count ? "--history" : NULL));
}

static const struct {
    int key;
    bool needs_launcher;
    void (*act)(Overview *overview, const char *name);
} actions[] = {
    {'o', true, open_window},     {'s', true, make_starter},   {'l', true, show_log},
    {'r', true, revoke_grant},    {'n', false, create},        {'e', true, edit},
    {'x', true, remove_launcher}, {'d', false, edit_defaults}, {'u', true, undo},
};

static void draw(Overview *overview, int key)
{
    if (key != PRESS_UP && key != PRESS_DOWN) {
        autofree char *text = SUBCOMMAND(overview->machine, "ps", "--json");
        autojson *json = cJSON_Parse(text);
        json_free(&overview->shells);
        overview->shells = cJSON_DetachItemFromObjectCaseSensitive(json, "shells");
        autofree char *selected = overview->view.selected > 0
                                      ? xstrdup(overview->names.items[overview->view.selected - 1])
                                      : NULL;
        reload_and_select(overview, selected);
    }
    autolines lines = {0};
    for (size_t item = 1; item <= overview->names.count; item++)
        add_card(overview, item, &lines);
    if (overview->names.count == 0)
        lines_wrap(&lines, TONE_PLAIN,
                   _("A launcher remembers a project and what it may reach. Press n to make one."));
    overview->view.message = overview->message;
    display_move(&overview->view, key, overview->names.count);
    display_draw(&overview->view, &lines);
}

bool shelf_run(const Machine *machine, const List *terminals, char **chosen, Error *error)
{
    if (!display_begin(error))
        return false;
    Overview overview = {
        machine, terminals, launcher_names(machine->config_folder),
        .view = {
            "scopeshelf",
            _("Enter starts here, o in a new window. s: starter, l: log, r: revoke, u: undo, n: new, e: edit, x: remove, d: defaults, q: quit."),
            .top = 0}};
    if (overview.names.count == 0)
        create(&overview, NULL);
    for (int key = PRESS_NOTHING; key != 'q' && key != PRESS_ESCAPE && *chosen == NULL;) {
        draw(&overview, key);
        if ((key = display_key(true)) != PRESS_NOTHING)
            free(steal(&overview.message));
        const size_t selected = overview.view.selected;
        autofree char *name = selected > 0 ? xstrdup(overview.names.items[selected - 1]) : NULL;
        for (size_t i = 0; i < COUNT(actions); i++)
            if (actions[i].key == key && (name != NULL || !actions[i].needs_launcher))
                actions[i].act(&overview, name);
        *chosen = key == PRESS_ENTER ? steal(&name) : NULL;
    }
    display_end();
    list_free(&overview.names);
    json_free(&overview.shells);
    free(overview.message);
    return true;
}
