#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/preset.h"
#include "wrapper/control/inside.h"

enum {
    TEXT_COLUMN = 22
};

static const struct {
    const char *json;
    const char *heading;
} kinds[PRESET_KIND_COUNT] = {
    [PRESET_AGENT] = {"agent", N_("Agents (--preset NAME)")},
    [PRESET_TOOLCHAIN] = {"toolchain", N_("Hosts for the network filter (--preset NAME)")},
    [PRESET_USERS] = {"user", N_("Your presets (--preset NAME)")},
    [PRESET_FEATURE] = {"feature", N_("Features (--enable NAME)")},
};

/* The listing is built both as text and as JSON, and one of them is printed. */
typedef struct {
    Page page;
    cJSON *items;
} Listing;

static List values_of(const Config *layer, Key key)
{
    List values = {0};
    EACH(entry, layer)
        if (entry->key == key)
            list_add(&values, entry->value);
    return values;
}

static cJSON *begin_row(Listing *listing, const char *name, size_t margin)
{
    page_tab(&listing->page, margin);
    page_words(&listing->page, TONE_STRONG, margin, name);
    page_tab(&listing->page, TEXT_COLUMN);
    cJSON *item = cJSON_CreateObject();
    json_add_string(item, "name", name);
    cJSON_AddItemToArray(listing->items, item);
    return item;
}

static void add_preset(Listing *listing, const Preset *preset)
{
    const char *description = config_value(&preset->layer, KEY_DESCRIPTION);
    const bool way_out = config_has(&preset->layer, KEY_TRAITS, TRAIT_WAY_OUT);
    cJSON *item = begin_row(listing, preset->name, MARGIN);
    json_add_string(item, "kind", kinds[preset->kind].json);
    json_add_string(item, "description", description);
    cJSON_AddBoolToObject(item, "wayOut", way_out);
    cJSON_AddBoolToObject(item, "appliesHere", preset_applies_here(preset));

    page_words(&listing->page, TONE_PLAIN, TEXT_COLUMN, description ? translate(description) : "");
    if (!preset_applies_here(preset))
        page_words(&listing->page, TONE_CALM, TEXT_COLUMN, _("(no effect on this system)"));
    else if (way_out)
        page_words(&listing->page, TONE_WARNING, TEXT_COLUMN, _("(a way out)"));
    page_end_line(&listing->page);
}

static bool list_presets(const Machine *machine, Listing *listing, Error *error)
{
    for (PresetKind kind = 0; kind < PRESET_KIND_COUNT; kind++) {
        autopresets presets = {0};
        if (!presets_read(machine->config_folder, kind, &presets, error))
            return false;
        if (presets.count > 0)
            page_line(&listing->page, TONE_PLAIN, 0, translate(kinds[kind].heading));
        EACH(preset, &presets)
            add_preset(listing, preset);
    }
    return true;
}

/* A broken launcher is listed with its error, so that the others are still shown. */
static void add_launcher(const Machine *machine, Listing *listing, const char *name)
{
    AUTO(error_free) Error fault = {0};
    autoconfig layer = {0};
    cJSON *item = begin_row(listing, name, 0);
    if (!launcher_read(machine->config_folder, name, &layer, &fault)) {
        json_add_string(item, "error", fault.lines.items[0]);
        page_line(&listing->page, TONE_BAD, TEXT_COLUMN, fault.lines.items[0]);
        return;
    }
    const char *label = config_value(&layer, KEY_NAME);
    const char *workspace = config_value(&layer, KEY_WORKING_DIRECTORY);
    autolist presets = values_of(&layer, KEY_PRESETS);
    autolist features = values_of(&layer, KEY_ENABLE);
    json_add_string(item, "label", label ? label : name);
    json_add_string(item, "workspace", workspace);
    json_add_list(item, "presets", &presets);
    json_add_list(item, "enable", &features);

    autolist facts = {0};
    if (label != NULL && !text_equal(label, name))
        list_add(&facts, label);
    list_add(&facts, workspace ? workspace : _("no working folder"));
    list_extend(&facts, &presets);
    list_extend(&facts, &features);
    page_items(&listing->page, TEXT_COLUMN, &facts);
    page_end_line(&listing->page);
}

static bool list_launchers(const Invocation *invocation, Listing *listing, Error *error)
{
    if (!inside_refuse(error))
        return false;
    autolist names = launcher_names(invocation->machine->config_folder);
    EACH(name, &names)
        add_launcher(invocation->machine, listing, *name);
    if (names.count == 0 && invocation->json == NULL)
        say(_("no launchers yet. To make one: scopeshelf new NAME --cd DIR"));
    return true;
}

int command_list(const Invocation *invocation, Error *error)
{
    autojson *json = cJSON_CreateObject();
    Listing listing = {page_for(stdout),
                       cJSON_AddArrayToObject(json, invocation->presets ? "presets" : "launchers")};
    const bool listed = invocation->presets ? list_presets(invocation->machine, &listing, error)
                                            : list_launchers(invocation, &listing, error);
    if (listed && invocation->json != NULL)
        report_json(json);
    else if (listed)
        page_print(&listing.page, stdout);
    buffer_free(&listing.page.text);
    return listed ? 0 : STATUS_FAILURE;
}
