#include <stdio.h>

#include "banner/catalogue.h"
#include "base/text.h"
#include "wrapper/bubblewrap/plan.h"
#include "wrapper/cli/report.h"
#include "wrapper/cli/start.h"
#include "wrapper/scope/serial.h"

static void print_options(const List *options)
{
    bool modifies_next = false;
    EACH(option, options) {
        const bool is_name = text_starts(*option, "--");
        autofree char *word = text_shell_word(*option);
        autofree char *shown = text_harmless(word);
        printf("%s%s", is_name && !modifies_next ? "\n  " : " ", shown);
        modifies_next = is_name ? text_equal(*option, "--perms") : modifies_next;
    }
    putchar('\n');
}

static void report_bubblewrap(const Start *start)
{
    autoplan plan = plan_make(&start->scope, &start->session);
    autolist own = plan_bwrap_options(&plan, start->scope.network);
    autolist attached = plan_attached_options(&plan);
    if (start->invocation->json != NULL) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "backend", "bubblewrap");
        json_add_list(json, "options", &own);
        json_add_list(json, "attached", &attached);
        report_json(json);
        return;
    }
    fputs("bwrap", stdout);
    print_options(&own);
    printf("# %s", _("scopeshelf attaches these itself, before anything runs:"));
    print_options(&attached);
}

int command_dry(const Invocation *invocation, Error *error)
{
    if (invocation->backend != NULL && !text_equal(invocation->backend, "bubblewrap")) {
        fail(error, _("this version has no back end \"%s\"; it has bubblewrap"),
             invocation->backend);
        return STATUS_FAILURE;
    }
    autostart start = {0};
    if (!start_resolve(&start, invocation, AIM_REPORT, error))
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
