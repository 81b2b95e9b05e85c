#include "wrapper/cli/self.h"

#include <string.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/host/ledger.h"

/* Homebrew's real path has the version in it. */
static char *lasting_path(const Host *host, const Ledger *ledger)
{
    for (const char *const *place = host_usual_links; *place != NULL; place++) {
        autofree char *link = path_join(host->home, *place);
        autofree char *real = file_real_path(link);
        if (text_equal(real, host->binary) && !ledger_exposes(ledger, link))
            return steal(&link);
    }
    return xstrdup(host->binary);
}

bool self_open_command(const Host *host, const char *launcher, List *words, Error *error)
{
    for (const char *const *name = host_own_places; *name != NULL; name++) {
        const char *value = list_value(&host->places, *name);
        if (text_equal(value, list_value(&host->defaults, *name)))
            continue;
        list_add_new(words, "/usr/bin/env");
        list_take(words, xasprintf("%s=%s", *name, value));
    }
    AUTO(ledger_free) Ledger ledger = {0};
    if (!ledger_read(host, &ledger, error))
        return false;
    autofree char *program = lasting_path(host, &ledger);
    /* env(1) would take it for a variable. */
    if (words->count > 0 && strchr(program, '=') != NULL)
        LIST_ADD(words, "/bin/sh", "-c", "exec \"$0\" \"$@\"");
    LIST_ADD(words, program, "open", launcher);

    EACH(word, words) {
        autofree char *shown = text_harmless(*word);
        if (!text_equal(shown, *word))
            return fail(error, _("cannot pass on %s: it has a control character, or is not UTF-8"),
                        *word);
    }
    return true;
}
