#include "banner/catalogue.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/cli/launch.h"
#include "wrapper/host/place.h"

/* "Not found" is no help to someone who can run the program outside. */
static void name_missing_grant(const Start *start, Error *error)
{
    const Scope *scope = &start->scope;
    autofree char *program = host_find_program(
        start->arguments.items[0], list_value(&start->environment, "PATH"), scope->folder);
    if (program == NULL)
        return;
    autoplace place = place_locate(program);
    autofree char *path = path_abbreviate(place.real, scope->home);
    autofree char *word = text_shell_word(path);
    const Zone zone = scope_decide(scope, place.real).zone;
    if (zone == ZONE_BLOCKED)
        advise(error, _("It is %s, which is blocked."), path);
    else if (!zone_is_readable(zone))
        advise(error, _("It is %s, which is not granted. To grant it, add %s:ro"), path, word);
    else
        advise(error, _("It is %s. Its interpreter, or a link on the way, may not be granted."),
               path);
}

int command_run(const Invocation *invocation, Error *error)
{
    autostart start = {0};
    if (invocation->program.count == 0) {
        fail(error, "%s", _("run needs a command"));
        advise(error, "%s", _("Put -- before the command: scopeshelf run . -- make test"));
        return STATUS_FAILURE;
    }
    const int status = launch_run(&start, invocation, error);
    if (error->lines.count > 0 && (status == STATUS_NOT_FOUND || status == STATUS_CANNOT_RUN))
        name_missing_grant(&start, error);
    return status;
}
