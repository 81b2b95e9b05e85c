#include <stdio.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/bubblewrap/plan.h"
#include "wrapper/cli/report.h"
#include "wrapper/cli/start.h"
#include "wrapper/scope/serial.h"

static void print_arguments(const List *arguments, const List *pinned)
{
    fputs("bwrap", stdout);
    bool modifies_next = false;
    EACH(argument, arguments) {
        const bool is_option = text_starts(*argument, "--");
        autofree char *word = text_shell_word(*argument);
        autofree char *shown = text_harmless(word);
        printf("%s%s", is_option && !modifies_next ? " \\\n  " : " ", shown);
        modifies_next = is_option ? text_equal(*argument, "--perms") : modifies_next;
    }
    putchar('\n');
    EACH(link, pinned) {
        autofree char *shown = text_harmless(*link);
        printf("# %s %s\n", _("then scopeshelf mounts this link on itself:"), shown);
    }
}

static void report_bubblewrap(const Start *start)
{
    AUTO(plan_free) Plan plan = plan_make(&start->scope);
    autolist arguments = plan_arguments(&plan, start->scope.network, &start->session);
    autolist pinned = {0};
    EACH(mount, &plan)
        if (mount->kind == MOUNT_PINNED_LINK)
            list_add(&pinned, mount->path);
    if (start->invocation->json == NULL) {
        print_arguments(&arguments, &pinned);
        return;
    }
    autojson *json = cJSON_CreateObject();
    json_add_string(json, "backend", "bubblewrap");
    json_add_list(json, "arguments", &arguments);
    json_add_list(json, "pinnedLinks", &pinned);
    report_json(json);
}

int command_dry(const Invocation *invocation, Error *error)
{
    if (invocation->backend != NULL && !text_equal(invocation->backend, "bubblewrap")) {
        fail(error, _("this version has no back end \"%s\"; it has bubblewrap"), invocation->backend);
        return STATUS_FAILURE;
    }
    autostart start = {0};
    if (!start_resolve(&start, invocation, false, error))
        return STATUS_FAILURE;

    if (invocation->backend != NULL) {
        report_bubblewrap(&start);
    } else if (invocation->json != NULL) {
        autojson *json = scope_to_json(&start.scope);
        report_json(json);
    } else {
        report_scope(&start.scope);
    }
    return 0;
}
