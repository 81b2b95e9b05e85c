#include "wrapper/cli/inside.h"

#include <errno.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "wrapper/sandbox/sandbox.h"
#include "wrapper/scope/serial.h"

enum {
    MOST_BYTES = 64 << 20
};

bool inside_refuse(Error *error)
{
    if (sandbox_enclosing() == NULL)
        return true;
    fail(error, "%s", _("this works only outside a sandbox; sandboxes do not nest"));
    return advise(error, "%s", _("Leave it with exit, or use another window."));
}

bool inside_read_scope(Scope *scope, Error *error)
{
    autofree char *path = path_join(sandbox_enclosing(), SESSION_SCOPE);
    autofree char *text = file_read(path, MOST_BYTES, NULL);
    if (text == NULL)
        return fail(error, _("cannot read %s: %s"), path, translate_errno(errno));
    /* Not json_parse(): paths need not be UTF-8. */
    autojson *json = cJSON_Parse(text);
    return scope_from_json(json, scope) ||
           fail(error, _("%s was written by another version of scopeshelf"), path);
}
