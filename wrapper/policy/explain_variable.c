#include "wrapper/policy/explain_variable.h"

#include <fnmatch.h>
#include <strings.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/config/preset.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define SMALL_LETTERS "abcdefghijklmnopqrstuvwxyz"

char *variable_named_by(const char *subject)
{
    const bool has_braces = text_starts(subject, "${") && text_ends(subject, "}");
    const char *start = subject + (*subject == '$') + has_braces;
    autofree char *name = xstrndup(start, strlen(start) - has_braces);
    if (*name == '\0' || (*name >= '0' && *name <= '9') ||
        name[strspn(name, CAPITALS SMALL_LETTERS)] != '\0')
        return NULL;
    const bool looks_like_one = name[strspn(name, CAPITALS)] == '\0'
                                    ? strcasecmp(name, "localhost") != 0
                                    : strchr(name, '_') != NULL && getenv(name) != NULL;
    return *subject == '$' || looks_like_one ? steal(&name) : NULL;
}

static bool sets(const Entry *entry, const char *name)
{
    autofree char *named = assignment_name(entry->value);
    return (entry->key == KEY_ENVIRONMENT || entry->key == KEY_UNLESS_PASSED) &&
           text_equal(named, name);
}

static bool passes(const Entry *entry, const char *name)
{
    return (entry->key == KEY_PASS_ENVIRONMENT || entry->key == KEY_PASS_ONLINE) &&
           fnmatch(entry->value, name, 0) == 0;
}

/* The flags of the agents and features that are off, and that would pass the variable on. */
static List flags_that_pass(const Machine *machine, const Scope *scope, const char *name)
{
    static const PresetKind kinds[] = {PRESET_FEATURE, PRESET_AGENT};
    List flags = {0};
    for (size_t i = 0; i < COUNT(kinds); i++) {
        AUTO(error_free) Error ignored = {0};
        autopresets presets = {0};
        presets_read(machine->config_folder, kinds[i], &presets, &ignored);
        EACH(preset, &presets) {
            bool would_pass = false;
            EACH(entry, &preset->layer)
                would_pass |= passes(entry, name);
            EACH(notice, &scope->notices)
                would_pass &= !text_equal(notice->subject, preset->name);
            if (would_pass)
                list_take(&flags,
                          xasprintf("%s %s", kinds[i] == PRESET_AGENT ? "--preset" : "--enable",
                                    preset->name));
        }
    }
    return flags;
}

/* The last entry that gives the variable a value, or else the last that would. */
static const Entry *deciding_entry(const Machine *machine, const Policy *policy, const char *name)
{
    const bool is_set = list_value(&machine->environment, name) != NULL;
    const Entry *deciding = NULL;
    EACH(entry, &policy->merged.config)
        if (sets(entry, name) || (passes(entry, name) && (is_set || deciding == NULL)))
            deciding = entry;
    return deciding;
}

static char *describe(const Entry *entry, const char *name, const char *home)
{
    autofree char *origin = origin_describe(entry->origin, home);
    return sets(entry, name) ? xasprintf(_("%s is given a value (%s)"), name, origin)
                             : xasprintf(_("%s is passed on (%s)"), entry->value, origin);
}

static Explanation explain_secret(const Secret *secret, const char *home)
{
    autofree char *origin = origin_describe(secret->origin, home);
    autofree char *hosts = secret_hosts(secret);
    return (Explanation){
        .reachable = true,
        .rule = xasprintf(_("it holds a placeholder, and the key stays outside (%s)"), origin),
        .note = xasprintf(
            _("Send it in an authentication header, over HTTPS, and the key is put in for: %s"),
            hosts)};
}

Explanation explain_variable(const Machine *machine, const Policy *policy, bool inside,
                             const char *name)
{
    const Scope *scope = &policy->scope;
    const Secret *secret = secrets_find(&scope->secrets, name);
    if (secret != NULL)
        return explain_secret(secret, scope->home);
    const Entry *entry = deciding_entry(machine, policy, name);
    const bool is_set_here = list_value(&machine->environment, name) != NULL;
    Explanation answer = {.reachable = list_has(&scope->variables, name),
                          .rule = entry ? describe(entry, name, scope->home) : NULL};
    if (answer.reachable) {
        if (!inside && entry == NULL)
            answer.rule = xstrdup(_("scopeshelf sets it"));
        return answer;
    }
    if (entry == NULL)
        answer.rule =
            xstrdup(_("only variables that a preset, your settings or -e name are passed on"));
    if (inside && is_set_here)
        answer.note = xstrdup(_("It has a value here, which was set inside the sandbox."));
    else if (!inside && !is_set_here)
        answer.note = xstrdup(_("It is not set here either, or not exported."));

    if (entry != NULL && entry->key == KEY_PASS_ONLINE && scope->network != NETWORK_OPEN) {
        answer.hint = xstrdup(_("Start with the network open."));
    } else if (entry == NULL) {
        autolist flags = flags_that_pass(machine, scope, name);
        autofree char *listed = list_join(&flags, ", ");
        answer.hint =
            flags.count > 0
                ? xasprintf(_("Start with -e %s, or with one of these: %s"), name, listed)
                : xasprintf(_("Start with -e %s, or add it to shell.passEnvironment."), name);
    }
    return answer;
}
