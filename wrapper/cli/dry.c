#include "wrapper/cli/invocation.h"
#include "wrapper/config/system.h"
#include "wrapper/mounts/tmpfs.h"
#include "wrapper/policy/start.h"
#include "wrapper/scope/serial.h"
#include "wrapper/seatbelt/profile.h"

static void print_options(const List *options)
{
    bool modifies_next = false;
    EACH(option, options) {
        const bool is_name = text_starts(*option, "--");
        autofree char *word = text_shell_word(*option);
        autofree char *shown = text_escape(word);
        printf("%s%s", is_name && !modifies_next ? "\n  " : " ", shown);
        modifies_next = is_name ? text_equal(*option, "--perms") || text_equal(*option, "--size")
                                : modifies_next;
    }
    putchar('\n');
}

static void report_bubblewrap(const Policy *policy, bool as_json)
{
    autoplan plan = plan_make(&policy->scope, &policy->session);
    tmpfs_set_sizes(&plan, policy->scope.limits.memory);
    autolist own = plan_bwrap_options(policy->scope.network);
    autolist attached = plan_attached_options(&plan);
    if (as_json) {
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

static void print_lines(const char *text)
{
    while (*text != '\0') {
        autofree char *line = xstrndup(text, strcspn(text, "\n"));
        text += strlen(line) + (text[strlen(line)] == '\n');
        for (char *space = line; (space = strpbrk(space, "\t\r")) != NULL;)
            *space = ' ';
        autofree char *shown = text_escape(line);
        puts(shown);
    }
}

static bool report_seatbelt(const Policy *policy, bool as_json, Error *error)
{
    autoprofile profile = {0};
    if (!profile_make(&policy->scope, &profile, error))
        return false;
    if (as_json) {
        autojson *json = cJSON_CreateObject();
        json_add_string(json, "backend", "seatbelt");
        json_add_string(json, "profile", profile.text);
        json_add_list(json, "parameters", &profile.parameters);
        report_json(json);
        return true;
    }
    print_lines(profile.text);
    printf("\n;; %s\n", _("sandbox-exec gets these parameters:"));
    EACH(parameter, &profile.parameters) {
        autofree char *shown = text_escape(*parameter);
        printf(";; -D%s\n", shown);
    }
    return true;
}

int command_dry(const Invocation *invocation, Error *error)
{
    const bool seatbelt = text_equal(invocation->backend, "seatbelt");
    const bool bubblewrap = text_equal(invocation->backend, "bubblewrap");
    if (seatbelt || bubblewrap)
        system_select(seatbelt ? SYSTEM_MACOS : SYSTEM_LINUX);
    else if (invocation->backend != NULL)
        return command_fail(error,
                            _("there is no back end \"%s\"; there are seatbelt and bubblewrap"),
                            invocation->backend);
    autopolicy policy = {0};
    const PolicyInput input = invocation_input(invocation, POLICY_REPORT);
    if (!policy_load(&policy, &input, error))
        return STATUS_FAILURE;

    if (seatbelt)
        return report_seatbelt(&policy, invocation->json != NULL, error) ? 0 : STATUS_FAILURE;
    if (bubblewrap) {
        report_bubblewrap(&policy, invocation->json != NULL);
    } else if (invocation->json != NULL) {
        autojson *json = scope_to_json(&policy.scope);
        report_json(json);
    } else {
        report_scope(&policy.scope, true);
    }
    return 0;
}
