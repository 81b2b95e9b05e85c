#include "wrapper/cli/invocation.h"
#include "wrapper/control/inside.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/serial.h"

int command_scope(const Invocation *invocation, Error *error)
{
    const bool inside = sandbox_enclosing() != NULL;
    autoscope scope = {0};
    if (inside && !inside_read_scope(&scope, error))
        return STATUS_FAILURE;

    if (invocation->json != NULL) {
        autojson *json = inside ? scope_to_json(&scope) : cJSON_CreateObject();
        cJSON_AddBoolToObject(json, "sandboxed", inside);
        report_json(json);
    } else if (inside) {
        report_scope(&scope, invocation->verbose != NULL);
    } else if (sandbox_is_confined()) {
        fail(
            error, "%s",
            _("this shell is in a sandbox, but SCOPESHELF_SESSION does not name one of scopeshelf's"));
    } else {
        fail(error, "%s", _("this shell is not sandboxed"));
        advise(error, "%s", _("To start one that is: scopeshelf shell ."));
    }
    return inside ? 0 : 1;
}
