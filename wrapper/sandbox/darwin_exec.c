#include "wrapper/sandbox/darwin_exec.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/process.h"
#include "wrapper/seatbelt/mend.h"

#define SANDBOX_EXEC "/usr/bin/sandbox-exec"
/* The profile is compiled before the program is looked for, so a test needs none. */
#define NO_PROGRAM "/var/empty/none"

enum {
    BAD_PROFILE = 65,
    CANNOT_APPLY = 71
};

List exec_command_for(const Profile *profile, const char *binary)
{
    List command = {0};
    LIST_ADD(&command, SANDBOX_EXEC, "-p", profile->text);
    EACH(parameter, &profile->parameters)
        list_take(&command, xasprintf("-D%s", *parameter));
    LIST_ADD(&command, "--", binary);
    return command;
}

static bool is_nested(int status, const char *error_output)
{
    return status == CANNOT_APPLY && strstr(error_output, "sandbox_apply: Operation not permitted");
}

/* The kernel, too, can refuse what the compiler has accepted. */
bool exec_refused_profile(int status, const char *error_output)
{
    return status == BAD_PROFILE || (status == CANNOT_APPLY && !is_nested(status, error_output) &&
                                     strstr(error_output, "sandbox_apply") != NULL);
}

static bool accepts(const Profile *profile)
{
    autolist command = exec_command_for(profile, NO_PROGRAM);
    autoclose int error_output = scratch_open();
    const pid_t child =
        process_start(&(Process){&command, .descriptors = {[STDERR_FILENO] = error_output}});
    if (child < 0)
        return true;
    const int status = process_wait(child);
    autofree char *said = scratch_read(error_output);
    return !exec_refused_profile(status, said);
}

bool exec_mend_profile(Profile *profile, Error *error)
{
    autolist left_out = {0};
    if (!profile_mend(profile, accepts, &left_out, error))
        return false;
    EACH(rule, &left_out)
        say(_("this macOS refuses a rule that protects nothing, so it is left out: %s"), *rule);
    return true;
}

bool exec_explain(int status, const char *error_output, Error *error)
{
    if (is_nested(status, error_output))
        fail(error, "%s",
             _("cannot start a sandbox inside another sandbox: macOS does not nest them"));
    else
        fail(error, _("cannot start the sandbox: %s ended with status %d"), SANDBOX_EXEC, status);
    return advise_lines(error, error_output);
}
