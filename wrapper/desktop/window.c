#include "wrapper/desktop/window.h"

#include "banner/catalogue.h"
#include "wrapper/store/taint_log.h"

bool window_may_use(const Machine *machine, const char *terminal, Error *error)
{
    AUTO(taint_log_free) TaintLog taint_log = {0};
    return taint_log_read(machine, &taint_log, error) &&
           (!taint_is_on_path(&taint_log, terminal) ||
            fail(error, _("cannot use the terminal %s: a sandbox could have written it"),
                 terminal));
}
