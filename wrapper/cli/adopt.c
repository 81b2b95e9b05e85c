/* `adopt` shows what sandboxes have changed in their copies of git's configuration and hooks. */
#include "banner/question.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/invocation.h"
#include "wrapper/config/launcher.h"
#include "wrapper/git/enclosing.h"
#include "wrapper/git/folder.h"
#include "wrapper/git/review.h"
#include "wrapper/git/worktree.h"
#include "wrapper/store/storage.h"

enum {
    MAX_SHOWN_LINES = 200
};

/* A launcher's own, or else those of any sandbox that are about the repository here. */
static bool find_proposals(const Invocation *invocation, GitProposals *proposals, Error *error)
{
    const Machine *machine = invocation->machine;
    if (invocation->names.count > 0) {
        autofree char *name =
            launcher_find(machine->config_folder, invocation->names.items[0], error);
        autolist stores = name ? storage_git_stores(machine, name) : (List){0};
        EACH(store, &stores)
            git_proposals_add(proposals, *store, "/");
        return name != NULL;
    }
    autofree char *here = machine->current_folder ? file_real_path(machine->current_folder) : NULL;
    autofree char *top = here ? git_top_of(here) : NULL;
    if (top == NULL)
        return fail(error, "%s", _("this is no git repository; go to one, or name a launcher"));
    autofree char *common = git_common_folder(top);
    autofree char *own = git_folder_of(top);
    autofree char *real = common ? steal(&common) : file_real_path(own);
    autolist stores = storage_git_stores(machine, NULL);
    EACH(store, &stores) {
        git_proposals_add(proposals, *store, top);
        if (real != NULL && !path_within(real, top))
            git_proposals_add(proposals, *store, real);
    }
    return true;
}

/* Every line is shown whole, because the user is about to let it run. */
static List describe(const GitProposal *proposal)
{
    const GitChange *change = &proposal->change;
    List lines = {0};
    if (!git_copy_is_of_hooks(proposal->path)) {
        EACH(value, &change->outside)
            list_take(&lines, xasprintf("- %s%s", change->key.name, *value));
        EACH(value, &change->key.values)
            list_take(&lines, xasprintf("+ %s%s", change->key.name, *value));
    } else if (change->key.values.count == 0) {
        list_take(&lines, xasprintf("- %s", change->key.name));
    } else if (S_ISLNK(change->mode)) {
        list_take(&lines, xasprintf("+ %s -> %s", change->key.name, change->content.data));
    } else if (git_proposal_is_text(proposal)) {
        list_take(&lines, xasprintf("+ %s:", change->key.name));
        for (const char *line = change->content.data; *line != '\0';) {
            const size_t length = strcspn(line, "\n");
            list_take(&lines, xasprintf("+     %.*s", (int)length, line));
            line += length + (line[length] != '\0');
        }
    } else {
        list_take(&lines, xasprintf(_("+ %s: not text, or too large to show"), change->key.name));
    }
    return lines;
}

static void show(const Machine *machine, const GitProposal *proposal, const List *lines)
{
    autofree char *path = path_abbreviate(proposal->path, machine->real_home);
    Page page = page_for(stdout);
    autofree char *title = xasprintf(_("%s, in the sandbox %s:"), path, path_name(proposal->store));
    page_line(&page, TONE_STRONG, 0, title);
    EACH(line, lines)
        page_line(&page, TONE_PLAIN, 2, *line);
    page_print(&page, stdout);
    fflush(stdout);
}

static bool ask(const GitProposal *proposal, size_t lines, Error *error)
{
    if (lines > MAX_SHOWN_LINES)
        say(_("that was %zu lines; scroll up to read them all"), lines);
    autofree char *answer =
        question_ask(_("Use it outside too? y: yes, d: discard it inside, Enter: leave it."));
    const bool adopts = text_equal(answer, "y") || text_equal(answer, _("y"));
    if (!adopts && !text_equal(answer, "d"))
        return true;
    return git_proposal_settle(proposal, adopts) ||
           fail(error, _("cannot write %s: %s"), proposal->path, git_copy_explain(errno));
}

static void add_to_json(cJSON *array, const GitProposal *proposal, const List *lines)
{
    cJSON *item = cJSON_CreateObject();
    json_add_string(item, "path", proposal->path);
    json_add_string(item, "sandbox", path_name(proposal->store));
    json_add_string(item, "name", proposal->change.key.name);
    json_add_list(item, "lines", lines);
    cJSON_AddItemToArray(array, item);
}

int command_adopt(const Invocation *invocation, Error *error)
{
    AUTO(git_proposals_free) GitProposals proposals = {0};
    if (!find_proposals(invocation, &proposals, error))
        return STATUS_FAILURE;
    autojson *json = cJSON_CreateObject();
    cJSON *array = cJSON_AddArrayToObject(json, "changes");
    const bool asks = question_possible() && isatty(STDOUT_FILENO);
    EACH(proposal, &proposals) {
        autolist lines = describe(proposal);
        if (invocation->json != NULL) {
            add_to_json(array, proposal, &lines);
            continue;
        }
        show(invocation->machine, proposal, &lines);
        if (asks && !ask(proposal, lines.count, error))
            return STATUS_FAILURE;
    }
    if (invocation->json != NULL)
        report_json(json);
    else if (proposals.count == 0)
        say("%s", _("git's configuration and hooks are the same inside and outside"));
    else if (!asks)
        say("%s", _("to adopt or discard these, run this on a terminal"));
    return 0;
}
