#include "wrapper/desktop/self.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "wrapper/store/taint_log.h"

/* Homebrew's real path has the version in it. */
static char *lasting_path(const Machine *machine, const TaintLog *taint_log)
{
    for (const char *const *place = usual_binary_links; *place != NULL; place++) {
        autofree char *link = path_join(machine->home, *place);
        autofree char *real = file_real_path(link);
        if (text_equal(real, machine->binary) && !taint_is_on_file(taint_log, link))
            return steal(&link);
    }
    return xstrdup(machine->binary);
}

bool self_open_command(const Machine *machine, const char *launcher, List *words, Error *error)
{
    for (const char *const *name = own_folder_variables; *name != NULL; name++) {
        const char *value = list_value(&machine->path_variables, *name);
        if (text_equal(value, list_value(&machine->default_paths, *name)))
            continue;
        list_add_new(words, "/usr/bin/env");
        list_take(words, xasprintf("%s=%s", *name, value));
    }
    AUTO(taint_log_free) TaintLog taint_log = {0};
    if (!taint_log_read(machine, &taint_log, error))
        return false;
    autofree char *program = lasting_path(machine, &taint_log);
    /* env(1) would take it for a variable. */
    if (words->count > 0 && strchr(program, '=') != NULL)
        LIST_ADD(words, "/bin/sh", "-c", "exec \"$0\" \"$@\"");
    LIST_ADD(words, program, "open", launcher);

    EACH(word, words) {
        autofree char *shown = text_escape(*word);
        if (!text_equal(shown, *word))
            return fail(error, _("cannot pass on %s: it has a control character, or is not UTF-8"),
                        *word);
    }
    return true;
}
