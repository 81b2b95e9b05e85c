#include "wrapper/policy/hint.h"

#include <fnmatch.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/config/preset.h"
#include "wrapper/scope/environment.h"

static bool opens(const Machine *machine, const Preset *preset, const char *path)
{
    EACH(entry, &preset->layer) {
        if ((entry->key != KEY_WRITABLE && entry->key != KEY_READ_ONLY &&
             entry->key != KEY_SOCKETS && entry->key != KEY_STATE_FOLDERS) ||
            text_equal(entry->value, "~"))
            continue;
        autofree char *spelled = environment_expand(entry, entry->value, &machine->path_variables);
        autofree char *short_form = spelled ? path_abbreviate(spelled, machine->home) : NULL;
        if (spelled != NULL &&
            (path_within(path, short_form) || fnmatch(short_form, path, FNM_PATHNAME) == 0))
            return true;
    }
    return false;
}

char *hint_flag(const Machine *machine, const char *path)
{
    static const PresetKind kinds[] = {PRESET_AGENT, PRESET_FEATURE};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        AUTO(error_free) Error ignored = {0};
        autopresets presets = {0};
        presets_read(machine->config_folder, kinds[i], &presets, &ignored);
        EACH(preset, &presets) {
            const bool is_agent = kinds[i] == PRESET_AGENT;
            if ((is_agent || config_has(&preset->layer, KEY_TRAITS, TRAIT_CREDENTIALS)) &&
                opens(machine, preset, path))
                return xasprintf("%s %s", is_agent ? "--preset" : "--enable", preset->name);
        }
    }
    return NULL;
}

static char *hint_for_block(const Rule *rule, const char *flag, const char *home)
{
    autofree char *origin = origin_describe(rule->origin, home);
    if (rule->origin.layer == LAYER_MANAGED)
        return xstrdup(_("Only your administrator can change the managed policy."));
    if (rule->pattern != NULL)
        return xasprintf(_("Add an exception that starts with ! after that pattern (%s)."), origin);
    if (rule->purpose == PURPOSE_BLOCK)
        return xasprintf(_("Take the block out (%s)."), origin);
    if (flag != NULL)
        return xasprintf(_("Start with %s"), flag);
    if (rule->purpose == PURPOSE_PRIVATE_KEYS)
        return xstrdup(_(
            "Private keys stay blocked. --enable ssh and --enable gpg use them through their agents."));
    return xstrdup(_("No grant lifts this block."));
}

char *hint_for(const Machine *machine, const Scope *scope, Verdict verdict, const char *path)
{
    const Purpose purpose = verdict.rule->purpose;
    autofree char *shown =
        path_abbreviate(verdict.zone == ZONE_PROTECTED ? verdict.rule->path : path, scope->home);
    autofree char *word = text_shell_word(shown);
    const bool is_in_state =
        purpose == PURPOSE_STATE || purpose == PURPOSE_SCRATCH || purpose == PURPOSE_TRANSCRIPTS;
    autofree char *flag =
        zone_is_readable(verdict.zone) || is_in_state ? NULL : hint_flag(machine, shown);
    if (verdict.zone == ZONE_BLOCKED)
        return hint_for_block(verdict.rule, flag, scope->home);
    if (purpose == PURPOSE_BINARY || purpose == PURPOSE_SESSION || path_within(scope->home, path))
        return xstrdup(_("This cannot be granted."));
    if (flag != NULL)
        return xasprintf(_("Start with %s"), flag);
    if (!zone_is_readable(verdict.zone))
        return xasprintf(_("Start with %s, or with %s:ro to read it only."), word, word);
    if (scope->read_only_mode)
        return xstrdup(_("Start without read-only mode."));
    if (verdict.rule->kept_in != NULL && (purpose == PURPOSE_GIT || purpose == PURPOSE_GIT_CONFIG))
        return xstrdup(_(
            "The sandbox writes a copy of its own. To review the changes, run outside: scopeshelf adopt"));
    if (verdict.zone == ZONE_PROTECTED && purpose == PURPOSE_GIT_CONFIG)
        return xstrdup(_("Change it outside, or start with --enable git-config."));
    return xasprintf(_("To write it, start with %s"), word);
}
