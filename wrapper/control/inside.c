#include "wrapper/control/inside.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/ipc/control.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/serial.h"

enum {
    MAX_BYTES = 64 << 20
};

bool inside_refuse(Error *error)
{
    if (sandbox_enclosing() == NULL)
        return true;
    fail(error, "%s", _("this works only outside a sandbox; sandboxes do not nest"));
    return advise(error, "%s", _("Leave it with exit, or use another window."));
}

char *inside_call(const char *verb, const char *argument, bool *agreed)
{
    autofree char *name_file = path_join(sandbox_enclosing(), SESSION_SOCKET_NAME);
    autofree char *path = file_read(name_file, PATH_MAX, NULL);
    return path ? control_call(path, verb, argument, agreed) : NULL;
}

/* Only the supervisor knows the live grants. Without an answer, the start's scope is read. */
bool inside_read_scope(Scope *scope, Error *error)
{
    bool agreed = false;
    autofree char *live = inside_call("scope", "", &agreed);
    autofree char *path = path_join(sandbox_enclosing(), SESSION_SCOPE);
    autofree char *text = agreed ? steal(&live) : file_read(path, MAX_BYTES, NULL);
    if (text == NULL)
        return fail(error, _("cannot read %s: %s"), path, translate_errno(errno));
    /* json_parse() would refuse paths that are not UTF-8. */
    autojson *json = cJSON_Parse(text);
    return scope_from_json(json, scope) ||
           fail(error, _("%s was written by another version of scopeshelf"), path);
}
