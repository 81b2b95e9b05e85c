#include "wrapper/cli/self.h"

#include <string.h>

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

static const char *const link_folders[] = {"/opt/homebrew/bin", "/usr/local/bin", ".local/bin"};
static const char *const variables[] = {"XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"};

/* Homebrew's real path has the version in it. */
static char *lasting_path(const Host *host)
{
    for (size_t i = 0; i < COUNT(link_folders); i++) {
        autofree char *folder = path_join(host->home, link_folders[i]);
        autofree char *link = path_join(folder, "scopeshelf");
        autofree char *real = file_real_path(link);
        if (text_equal(real, host->binary))
            return steal(&link);
    }
    return xstrdup(host->binary);
}

bool self_open_command(const Host *host, const char *launcher, List *words, Error *error)
{
    for (size_t i = 0; i < COUNT(variables); i++) {
        const char *value = list_value(&host->places, variables[i]);
        if (text_equal(value, list_value(&host->defaults, variables[i])))
            continue;
        list_add_new(words, "/usr/bin/env");
        list_take(words, xasprintf("%s=%s", variables[i], value));
    }
    autofree char *program = lasting_path(host);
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
