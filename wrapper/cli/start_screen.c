#include "wrapper/cli/start_screen.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "banner/verbose.h"
#include "base/text.h"
#include "wrapper/cli/checklist_screen.h"
#include "wrapper/policy/places.h"
#include "wrapper/policy/questions.h"
#include "wrapper/policy/start.h"

typedef struct {
    const PolicyInput *input;
    bool again;
    Places places;
    Chosen *chosen;
    Policy trial; /* of a start with what is chosen */
} Dialog;

void chosen_free(Chosen *chosen)
{
    free(chosen->launcher);
    config_free(&chosen->flags);
    *chosen = (Chosen){0};
}

static void choose_place(Dialog *dialog, const Place *place)
{
    chosen_free(dialog->chosen);
    dialog->chosen->launcher = xstrdup(place->launcher);
    if (place->folder != NULL)
        config_add(&dialog->chosen->flags, KEY_WORKING_DIRECTORY, place->folder,
                   (Origin){LAYER_COMMAND_LINE, NULL});
}

/* A place that cannot start has no questions. The start itself will say what is wrong. */
static void add_questions(Dialog *dialog, Checklist *list)
{
    const Chosen *chosen = dialog->chosen;
    autoconfig flags = {0};
    config_append(&flags, &dialog->input->flags);
    config_append(&flags, &chosen->flags);
    const PolicyInput input = {dialog->input->machine, POLICY_EXPLAIN, flags,
                               .launcher =
                                   chosen->launcher ? chosen->launcher : dialog->input->launcher};
    AUTO(error_free) Error ignored = {0};
    policy_free(&dialog->trial);
    if (policy_load(&dialog->trial, &input, &ignored))
        questions_find(&dialog->trial, dialog->again, list);
}

/* What there is to ask depends on the place. The ticks that the user has set so far are kept. */
static void fill(void *context, Checklist *list)
{
    Dialog *dialog = context;
    autochecklist before = *list;
    *list = (Checklist){.cursor = before.cursor, .listening = before.listening};
    EACH(place, &dialog->places) {
        const bool ticked = list->count == list->cursor;
        PUSH(list, (CheckItem){_("Where shall it work? That folder becomes writable."),
                               xstrdup(place->label), .exclusive = true, .ticked = ticked});
        if (ticked)
            choose_place(dialog, place);
    }
    add_questions(dialog, list);
    EACH(item, list)
        EACH(old, &before)
            if (!item->exclusive && item->kind == old->kind && text_equal(item->value, old->value))
                item->ticked = old->ticked;
}

void start_screen_ask(const Policy *policy, bool again, Chosen *chosen)
{
    const bool verbose = verbose_is_on();
    verbose_switch(false);
    Dialog dialog = {&policy->input, again, places_find(policy), .chosen = chosen};
    autochecklist list = {0};
    fill(&dialog, &list);
    /* If the current folder is all that there is to decide, the start asks for it in one line. */
    const bool is_needed = list.count > (dialog.places.count == 1 ? 1 : 0);
    if (is_needed && checklist_ask(&list, fill, &dialog))
        questions_save(&dialog.trial, &list, &chosen->flags);
    else
        chosen_free(chosen);
    policy_free(&dialog.trial);
    places_free(&dialog.places);
    verbose_switch(verbose);
}
