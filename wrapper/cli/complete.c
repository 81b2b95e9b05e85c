#include "wrapper/cli/complete.h"

#include "wrapper/check/attempts.h"
#include "wrapper/cli/options.h"
#include "wrapper/config/launcher.h"
#include "wrapper/config/preset.h"
#include "wrapper/config/system.h"
#include "wrapper/desktop/window.h"

static void add_presets(const Machine *machine, bool features, List *offers)
{
    for (PresetKind kind = 0; kind < PRESET_KIND_COUNT; kind++) {
        AUTO(error_free) Error ignored = {0};
        autopresets presets = {0};
        if ((kind == PRESET_FEATURE) == features)
            presets_read(machine->config_folder, kind, &presets, &ignored);
        EACH(preset, &presets)
            list_add_new(offers, preset->name);
    }
}

/* This and the next two functions add to `offers`, and return whether a path may follow too. */
static bool offer_values(const Machine *machine, const Option *option, List *offers)
{
    autolist named = list_split(option->argument, "|");
    if (named.count > 1)
        list_extend(offers, &named);
    if (option->key == KEY_PRESETS || option->key == KEY_ENABLE)
        add_presets(machine, option->key == KEY_ENABLE, offers);
    if (option->key == KEY_TERMINAL)
        *offers =
            system_selected() == SYSTEM_MACOS ? macos_terminals(machine) : linux_terminals(machine);
    if (text_equal(option->name, "--backend"))
        LIST_ADD(offers, "bubblewrap", "seatbelt");
    return list_has(&named, "PATH") || list_has(&named, "DIR") || list_has(&named, "FILE");
}

static bool offer_arguments(const Machine *machine, CommandId id, List *offers)
{
    const CommandInfo *info = &commands[id];
    for (const Option *option = options; option->name != NULL; option++)
        if (option->commands & 1U << id)
            list_add(offers, option->name);
    if (strstr(info->usage, "START") != NULL || strstr(info->usage, "LAUNCHER") != NULL) {
        autolist names = launcher_names(machine->config_folder);
        list_extend(offers, &names);
    }
    for (const Area *area = areas; id == COMMAND_CHECK && area->heading != NULL; area++)
        for (const Attempt *attempt = area->attempts; attempt->name != NULL; attempt++)
            list_add(offers, attempt->name);
    return info->traits & (TAKES_PATHS | TAKES_SUBJECT);
}

static bool offer(const Machine *machine, const List *words, List *offers)
{
    if (list_has(words, "--"))
        return true;
    for (const Option *option = options; option->name != NULL && words->count > 0; option++)
        if (option->argument != NULL && text_equal(option->name, words->items[words->count - 1]))
            return offer_values(machine, option, offers);
    EACH(word, words)
        for (CommandId id = 0; id < COMMAND_COUNT; id++)
            if (text_equal(*word, commands[id].name))
                return offer_arguments(machine, id, offers);
    for (CommandId id = 0; id < COMMAND_COUNT; id++)
        list_add(offers, commands[id].name);
    LIST_ADD(offers, "help", "--help", "--version");
    return false;
}

int complete_main(char *const *words)
{
    AUTO(error_free) Error ignored = {0};
    automachine machine = {0};
    autolist before = {0};
    autolist offers = {0};
    list_add_all(&before, (const char *const *)words);
    const bool paths_too =
        !machine_read(&machine, false, &ignored) || offer(&machine, &before, &offers);
    /* The shell inserts an offer unquoted, and a launcher's file name may hold any character. */
    EACH(word, &offers) {
        autofree char *harmless = text_escape(*word);
        if (text_equal(harmless, *word) && strpbrk(*word, " !\"#$&'()*;<>?[\\]`{|}~") == NULL)
            puts(*word);
    }
    return paths_too;
}
