/* The question that a request for a path raises. */
#include <string.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/place.h"
#include "wrapper/supervisor/state.h"

enum {
    LONGEST_SHOWN = 400
};

static const Origin live = {LAYER_LIVE, NULL};

static void offer(Question *question, char *text, unsigned does, const Entry *grant,
                  Identity identity)
{
    Choice *choice =
        question_offer(question, text, does, does & DOES_GRANT ? ANSWER_HOST : ANSWER_NO);
    config_add(&choice->grants, grant->key, grant->value, live);
    choice->identity = identity;
}

static bool offer_path(Supervisor *supervisor, Question *question, const Entry *grant,
                       const char *what)
{
    const char *launcher = supervisor->launch->scope->launcher;
    AUTO(error_free) Error ignored = {0};
    Identity identity;
    if (!admission_check(supervisor, grant, &identity, &ignored))
        return false;
    if (sandbox_can_change)
        offer(question, xasprintf(_("Allow %s for this shell"), what), DOES_GRANT, grant, identity);
    else
        offer(question, xasprintf(_("Restart this shell with %s"), what), DOES_RESTART, grant,
              identity);
    if (launcher != NULL)
        offer(question,
              sandbox_can_change
                  ? xasprintf(_("Allow %s, and save that in %s"), what, launcher)
                  : xasprintf(_("Save %s in %s, for the next start"), what, launcher),
              DOES_SAVE | (sandbox_can_change ? DOES_GRANT : 0), grant, identity);
    return true;
}

static void add_notes(const Supervisor *supervisor, const char *asked, const Place *place,
                      Question *question)
{
    if (!text_equal(asked, place->real))
        list_add(&question->notes, _("It was asked for under another name, which leads here."));
    if (sandbox_can_change)
        return;
    autolist names = sandbox_programs(supervisor->sandbox);
    autofree char *joined = list_join(&names, ", ");
    list_take(&question->notes, xasprintf(_("A restart ends: %.200s"), joined));
}

/* The answer says nothing of a hidden path but that it is not offered. */
void paths_ask(Supervisor *supervisor, const char *path, bool writable, int line)
{
    const Scope *scope = supervisor->launch->scope;
    autoplace place = place_locate(path);
    const Zone zone = scope_decide(scope, place.real).zone;
    /* Where a longer way leads depends on what it passes, which may be hidden. */
    if (text_equal(path, place.real) &&
        (writable ? zone_is_writable(zone) : zone_is_readable(zone))) {
        control_answer(supervisor, line, ANSWER_HOST, NULL);
        return;
    }
    autofree char *shown = path_abbreviate(place.real, scope->home);
    autofree char *subject =
        xasprintf("%s (%s)", shown, writable ? _("to read and write") : _("to read"));
    if (questions_join(supervisor, subject, line))
        return;

    Question question = {.title = writable ? _("a program in the sandbox asks to read and WRITE")
                                           : _("a program in the sandbox asks to read")};
    const char *objection = questions_objection(supervisor, subject);
    Entry grant = {writable ? KEY_WRITABLE : KEY_READ_ONLY, place.real, live};
    if (objection == NULL && (strlen(shown) > LONGEST_SHOWN ||
                              !offer_path(supervisor, &question, &grant, _("this path"))))
        objection = _("it is missing, or is one that is never offered");
    if (objection != NULL) {
        control_answer(supervisor, line, ANSWER_NO, objection);
        return;
    }

    autofree char *parent = path_parent(place.real);
    autofree char *parent_shown = path_abbreviate(parent, scope->home);
    autofree char *what = xasprintf(_("all of %s"), parent_shown);
    grant.value = parent;
    offer_path(supervisor, &question, &grant, what);
    add_notes(supervisor, path, &place, &question);
    question.subject = steal(&subject);
    questions_ask(supervisor, question, line);
}
