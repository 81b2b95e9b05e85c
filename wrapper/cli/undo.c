/* `checkpoints`, `changes` and `undo`. */
#include "wrapper/undo/undo.h"

#include "banner/question.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/cli/change_report.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/cli/pager.h"
#include "wrapper/config/schema.h"
#include "wrapper/scope/names.h"
#include "wrapper/undo/restore.h"

enum {
    MAX_NAMED_GAPS = 20
};

static const Name causes[] = {
    {"start", N_("start of")}, {"command", N_("after a command")}, {"input", N_("Enter in")},
    {"end", N_("end of")},     {"undo", N_("before an undo")},
};

static char *folder_of(const Invocation *invocation)
{
    const char *given = config_value(&invocation->layer, KEY_WORKING_DIRECTORY);
    return file_real_path(given ? given : ".");
}

static bool open_store(const Invocation *invocation, Store *store, Error *error)
{
    autofree char *folder = folder_of(invocation);
    autofree char *workspace = folder ? store_find_workspace(invocation->machine, folder) : NULL;
    if (workspace != NULL)
        return store_open(store, invocation->machine, workspace, (Patience){0}, error);
    fail(error, "%s", _("there are no checkpoints of this folder"));
    advise(
        error, "%s",
        _("A shell takes them of its workspace. For another command, add --checkpoints to run."));
    return false;
}

static bool read_selection(const Invocation *invocation, const Store *store, Selection *selection,
                           Error *error)
{
    uint64_t number = 0;
    if (invocation->checkpoint != NULL &&
        (!text_number(invocation->checkpoint, INT_MAX, &number) || number == 0))
        return fail(error, _("\"%s\" is not the number of a checkpoint"), invocation->checkpoint);
    selection->since = (unsigned)number;
    autofree char *folder = folder_of(invocation);
    const List *const lists[] = {&invocation->names, &invocation->program};
    for (size_t i = 0; i < COUNT(lists); i++) {
        EACH(name, lists[i]) {
            autofree char *joined = path_join(folder, *name);
            autofree char *path = path_clean(joined);
            if (!path_within(path, store->workspace))
                return fail(error, _("%s is not in the workspace %s"), *name, store->workspace);
            list_add(&selection->paths,
                     text_equal(path, store->workspace) ? "" : path_rest(path, store->workspace));
        }
    }
    return true;
}

static void selection_free(Selection *selection)
{
    list_free(&selection->paths);
}

static char *describe(const Checkpoint *checkpoint)
{
    char when[64] = "";
    strftime(when, sizeof when, "%F %T", localtime_r(&checkpoint->time, &(struct tm){0}));
    const int known = name_find(causes, COUNT(causes), checkpoint->cause);
    autofree char *cause =
        xasprintf("%s%s%s", known < 0 ? "?" : translate(causes[known].text),
                  checkpoint->program ? " " : "", checkpoint->program ? checkpoint->program : "");
    const Tally *tally = &checkpoint->tally;
    autofree char *counts = checkpoint->number == 1
                                ? xasprintf(_("files: %zu"), checkpoint->files)
                                : xasprintf(_("%zu changed, %zu added, %zu deleted"),
                                            tally->changed, tally->added, tally->deleted);
    autofree char *gaps = checkpoint->unread > 0
                              ? xasprintf(_("; INCOMPLETE: %zu not read"), checkpoint->unread)
                              : xstrdup("");
    return xasprintf("%4u  %s  %-24s %s%s", checkpoint->number, when, cause, counts, gaps);
}

static void add_gap(void *context, const Difference *difference)
{
    if (!node_is_kept(&difference->after))
        list_add(context, difference->path);
}

int command_checkpoints(const Invocation *invocation, Error *error)
{
    autostore store = {0};
    if (!open_store(invocation, &store, error))
        return STATUS_FAILURE;
    autojson *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "version", SCHEMA_VERSION);
    json_add_string(json, "workspace", store.workspace);
    cJSON *items = cJSON_AddArrayToObject(json, "checkpoints");
    Checkpoint checkpoint = {0};
    EACH(number, &store.numbers) {
        AUTO(error_free) Error damage = {0};
        const bool is_sound = store_read(&store, *number, &checkpoint, &damage);
        cJSON *item = checkpoint_to_json(&checkpoint);
        cJSON_AddBoolToObject(item, "complete", is_sound && checkpoint.unread == 0);
        cJSON_AddItemToArray(items, item);
        autofree char *line =
            is_sound ? describe(&checkpoint) : xasprintf("%4u  %s", *number, damage.lines.items[0]);
        autofree char *shown = text_escape(line);
        if (invocation->json == NULL)
            puts(shown);
    }
    autolist gaps = {0};
    if (checkpoint.skipped + checkpoint.unread > 0)
        compare_each(&store.objects, &(Node){0}, &checkpoint.root, add_gap, &gaps);
    json_add_list(json, "notKept", &gaps);
    autofree char *named = list_join(&(List){gaps.items, MIN(gaps.count, MAX_NAMED_GAPS)}, ", ");
    if (invocation->json != NULL)
        report_json(json);
    else if (gaps.count > 0 && fflush(stdout) == 0)
        say(_("not kept in the newest (%zu): %s"), gaps.count, named);
    return 0;
}

static void warn_if_incomplete(const ChangeSet *set)
{
    if (set->from.unread > 0)
        say(_("checkpoint %u is incomplete: %zu paths could not be read then, and are never touched"),
            set->from.number, set->from.unread);
}

/* The store is closed before a person is waited for, so that running sandboxes can go on. */
int command_changes(const Invocation *invocation, Error *error)
{
    autostore store = {0};
    AUTO(selection_free) Selection selection = {0};
    autochangeset set = {0};
    if (!open_store(invocation, &store, error) ||
        !read_selection(invocation, &store, &selection, error))
        return STATUS_FAILURE;
    const bool listed = undo_list_changes(&store, &selection, &set, error);
    if (!store_save_state(&store, error) || !listed)
        return STATUS_FAILURE;
    if (invocation->json != NULL) {
        autojson *json = change_report_json(&store, &set);
        report_json(json);
        return 0;
    }
    warn_if_incomplete(&set);
    if (set.changes.count == 0) {
        say(selection.since
                ? _("nothing has changed since checkpoint %u")
                : _("the latest sandbox here has changed nothing since its start, checkpoint %u"),
            set.from.number);
        return 0;
    }
    FILE *stream = pager_open();
    if (invocation->diff == NULL)
        change_report_print(stream, &store, &set, false);
    const bool printed =
        invocation->diff == NULL || change_report_print_diff(stream, &store, &set, error);
    store_close(&store);
    pager_close(invocation->machine, stream);
    return printed ? 0 : STATUS_FAILURE;
}

static bool plan(const Invocation *invocation, TakeMode mode, Store *store, ChangeSet *set,
                 Error *error)
{
    AUTO(selection_free) Selection selection = {0};
    if (!open_store(invocation, store, error) ||
        !read_selection(invocation, store, &selection, error))
        return false;
    const bool planned = undo_plan(store, &selection, mode, set, error);
    return store_save_state(store, error) && planned;
}

static void show(const Store *store, const ChangeSet *set)
{
    change_report_print(stdout, store, set, true);
    change_report_print_spared(stdout, set);
    fflush(stdout);
    warn_if_incomplete(set);
    if (set->edited.count > 0)
        say(_("to take back an edit of your own too: scopeshelf undo --to %u PATH"),
            set->from.number);
    EACH(difference, &set->not_kept)
        if (difference->before.kind != NODE_ABSENT && node_is_kept(&difference->before))
            say(_("to get the earlier %s back, move this one away and run scopeshelf undo --to %u PATH"),
                difference->path, set->from.number);
    if (set->changes.count == 0)
        say(_("there is nothing to take back since checkpoint %u"), set->from.number);
}

static void print_json(const Store *store, const ChangeSet *set, const List *failed)
{
    autojson *json = change_report_json(store, set);
    json_add_list(json, "failed", failed);
    report_json(json);
}

static const char *explain(int cause)
{
    return cause == EBADMSG                        ? _("its copy in the store is damaged")
           : cause == RESTORE_CHANGED              ? _("it has just changed again")
           : cause == ENOTEMPTY || cause == EEXIST ? _("it holds something that is left alone")
                                                   : translate_errno(cause);
}

/* A folder that stays for the sake of what is left alone in it is no failure. */
static bool carry_out(Store *store, const ChangeSet *set, List *failed, Error *error)
{
    autofree int *causes_of = undo_apply(store, set, error);
    if (causes_of == NULL)
        return fail(error, "%s", _("Nothing was changed."));
    for (size_t i = 0; i < set->changes.count; i++) {
        const Difference *difference = &set->changes.items[i];
        if (causes_of[i] != 0)
            say(_("not taken back: %s: %s"), difference->path, explain(causes_of[i]));
        if (causes_of[i] != 0 &&
            !(causes_of[i] == ENOTEMPTY && difference->before.kind == NODE_ABSENT))
            list_add(failed, difference->path);
    }
    if (failed->count > 0)
        fail(error,
             _("%zu paths could not be taken back. To undo the rest: scopeshelf undo --to %u"),
             failed->count, set->to.number);
    else
        say(_("back at checkpoint %u. To undo this: scopeshelf undo --to %u"), set->from.number,
            set->to.number);
    return store_save_state(store, error) && failed->count == 0;
}

/* The store is closed while a person is asked, so the plan is made again after a yes. */
int command_undo(const Invocation *invocation, Error *error)
{
    const bool asks = invocation->yes == NULL && invocation->dry_run == NULL;
    autochangeset agreed = {0};
    for (TakeMode mode = asks || invocation->dry_run ? TAKE_LOOK : TAKE_FOR_UNDO;;
         mode = TAKE_FOR_UNDO) {
        autostore store = {0};
        autochangeset set = {0};
        if (!plan(invocation, mode, &store, &set, error))
            return command_fail(error, "%s", _("Nothing was changed."));
        const bool is_agreed = change_set_within(&set, &agreed);
        if (asks && mode == TAKE_FOR_UNDO && !is_agreed)
            say("%s", _("more has changed meanwhile:"));
        if (!is_agreed && (invocation->json == NULL || (asks && question_possible())))
            show(&store, &set);
        const bool is_idle = set.changes.count == 0 || invocation->dry_run != NULL;
        if (is_idle || is_agreed || !asks) {
            autolist failed = {0};
            const bool succeeded = is_idle || carry_out(&store, &set, &failed, error);
            if (invocation->json != NULL)
                print_json(&store, &set, &failed);
            return succeeded ? 0 : STATUS_FAILURE;
        }
        store_close(&store);
        if (!question_possible())
            return command_fail(error, "%s",
                                _("there is no terminal to ask on; to take this back, add --yes"));
        if (!question_confirm(_("Take this back?")))
            return 1;
        change_set_free(&agreed);
        agreed = set;
        set = (ChangeSet){0};
    }
}
