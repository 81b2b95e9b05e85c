#include "wrapper/cli/window.h"

#include "banner/catalogue.h"
#include "wrapper/host/ledger.h"

bool window_may_use(const Host *host, const char *terminal, Error *error)
{
    AUTO(ledger_free) Ledger ledger = {0};
    return ledger_read(host, &ledger, error) &&
           (!ledger_exposes_way(&ledger, terminal) ||
            fail(error, _("cannot use the terminal %s: a sandbox could have written it"),
                 terminal));
}
