#include "wrapper/supervisor/refusals.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/path.h"
#include "base/text.h"

enum {
    MAX_REFUSALS = 200,
    MAX_COUNTED = 100000,
    HASH_SLOTS = 1 << 17,
    MAX_TOLD = 50,
    MAX_SUMMED_UP = 5,
    MAX_IN_A_FOLDER = 3
};

typedef struct {
    char *subject; /* as it is shown */
    char *hint;    /* the arguments that would allow it; may be NULL */
    char *value;   /* the path or host; may be NULL */
    bool may_offer;
    Key key; /* if so, the setting that `value` is for */
} Refusal;

struct Refusals {
    const Machine *machine;
    Reporter *reporter;
    Refusal *items;
    size_t count;
    uint64_t *hashes; /* of the subjects past MAX_REFUSALS, which are only counted; or NULL */
    size_t counted;
    size_t told;
    unsigned hazards; /* a bit for each that has been dropped */
};

static void count_once(Refusals *refusals, const char *subject)
{
    if (refusals->hashes == NULL)
        refusals->hashes = xcalloc(HASH_SLOTS, sizeof *refusals->hashes);
    const uint64_t hash = text_hash(subject) | 1ULL << 63;
    size_t slot = hash % HASH_SLOTS;
    while (refusals->hashes[slot] != 0 && refusals->hashes[slot] != hash)
        slot = (slot + 1) % HASH_SLOTS;
    if (refusals->hashes[slot] == 0 && refusals->counted < MAX_COUNTED) {
        refusals->hashes[slot] = hash;
        refusals->counted++;
    }
}

/* Whether it is new, and there is room to keep it. */
static bool admit(Refusals *refusals, const char *subject)
{
    EACH(known, refusals)
        if (text_equal(known->subject, subject))
            return false;
    if (refusals->count >= MAX_REFUSALS)
        count_once(refusals, subject);
    return refusals->count < MAX_REFUSALS;
}

void refusals_tell(Refusals *refusals, char *line)
{
    if (refusals->told++ < MAX_TOLD)
        reporter_tell(refusals->reporter, "%s", line);
    else if (refusals->told == MAX_TOLD + 1)
        reporter_tell(refusals->reporter,
                      _("further refusals, up to %d, are only in scopeshelf log"), MAX_REFUSALS);
    free(line);
}

void refusals_add_host(Refusals *refusals, const Target *target, HostOutcome outcome, bool by_user)
{
    const Target rule = target_as_rule(target);
    autofree char *host = target_format(&rule);
    if (!admit(refusals, host))
        return;
    autofree char *word = text_shell_word(host);
    const bool has_hint = outcome == HOST_UNLISTED || outcome == HOST_PRIVATE;
    autofree char *hint =
        target->port != 0
            ? xasprintf("--allow-host %s", word)
            : xasprintf(_("--allow-host %s, with :PORT unless that is 80 or 443"), word);
    const LogEntry entry = {.event = "refused-host", host, .hint = has_hint ? hint : NULL};
    reporter_log_refusal(refusals->reporter, entry);
    reporter_show_refusal(refusals->reporter, entry);
    PUSH(refusals, (Refusal){xstrdup(host), has_hint ? steal(&hint) : NULL, xstrdup(host),
                             outcome == HOST_UNLISTED && !by_user && target->port != 0, KEY_ALLOW});
    refusals_tell(refusals, xasprintf(_("network blocked: %s"), host));
}

/* The program may have wanted only the address, so this does not count as a refusal. */
void refusals_hint_at_port(Refusals *refusals, const Target *target)
{
    refusals_tell(
        refusals,
        xasprintf(
            _("%s was looked up, but no allowed port was used; for another, add --allow-host %s:PORT"),
            target->name, target->name));
}

void refusals_add_sequence(Refusals *refusals, Hazard hazard)
{
    if (refusals->hazards & 1U << hazard)
        return;
    refusals->hazards |= 1U << hazard;
    reporter_log(refusals->reporter, "dropped", hazard_names[hazard], NULL);
    if (hazard == HAZARD_CLIPBOARD)
        PUSH(refusals,
             (Refusal){xstrdup(_("the clipboard")), .hint = xstrdup("--enable clipboard-copy")});
}

static bool is_crowded(const Refusals *refusals, const char *folder)
{
    size_t count = 0;
    EACH(known, refusals)
        count += known->value != NULL && *known->value == '/' && path_below(known->value, folder);
    return count >= MAX_IN_A_FOLDER && !text_equal(folder, refusals->machine->real_home);
}

bool refusals_add_path(Refusals *refusals, const RefusedPath *refused)
{
    autofree char *shown = path_abbreviate(refused->path, refusals->machine->real_home);
    autofree char *subject =
        xasprintf("%s (%s)", shown, refused->writes ? _("to write") : _("to read"));
    autofree char *folder = path_parent(refused->path);
    if (is_crowded(refusals, folder) || !admit(refusals, subject))
        return false;
    PUSH(refusals, (Refusal){steal(&subject), xstrdup(refused->hint),
                             xstrdup(refused->grant ? refused->grant : refused->path),
                             refused->grant != NULL && refused->may_rerun,
                             refused->writes ? KEY_WRITABLE : KEY_READ_ONLY});
    return true;
}

Refusals *refusals_new(const Machine *machine, Reporter *reporter)
{
    return NEW(Refusals, machine, .reporter = reporter);
}

void refusals_list_grants(Refusals *refusals, Config *grants, List *arguments)
{
    EACH(refusal, refusals)
        if (refusal->may_offer && list_add_new(arguments, refusal->hint))
            config_add(grants, refusal->key, refusal->value, LIVE_ORIGIN);
}

void refusals_sum_up(Refusals *refusals)
{
    reporter_wait(refusals->reporter);
    if (refusals->count == 0)
        return;
    AUTO(error_free) Error summary = {0};
    fail(&summary, "%s", _("this was blocked:"));
    for (size_t i = 0; i < refusals->count && i < MAX_SUMMED_UP; i++) {
        const Refusal *refusal = &refusals->items[i];
        if (refusal->hint != NULL)
            advise(&summary, _("%s; to allow it, add %s"), refusal->subject, refusal->hint);
        else
            advise(&summary, "%s", refusal->subject);
    }
    const size_t more = refusals->count + refusals->counted - MAX_SUMMED_UP;
    if (refusals->counted == MAX_COUNTED)
        advise(&summary, _("and over %zu more; scopeshelf log has the first %d"), more - 1,
               MAX_REFUSALS);
    else if (refusals->counted > 0)
        advise(&summary, _("and %zu more; scopeshelf log has the first %d"), more, MAX_REFUSALS);
    else if (refusals->count > MAX_SUMMED_UP)
        advise(&summary, _("and %zu more; see scopeshelf log"), more);
    say_error(&summary);
}

void refusals_free(Refusals *refusals)
{
    EACH(refusal, refusals) {
        free(refusal->subject);
        free(refusal->hint);
        free(refusal->value);
    }
    free(refusals->items);
    free(refusals->hashes);
    free(refusals);
}
