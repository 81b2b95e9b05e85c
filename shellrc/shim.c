#include "shellrc/shim.h"

#include "base/path.h"
#include "base/text.h"
#include "shellrc/family.h"

#define DEFAULT_MARK "[sandbox] "

static void add_variables(const ShimStart *start, const char *shims, List *environment)
{
    const ShellFamily family = shell_family(start->shell);
    list_set(environment, "SCOPESHELF_HISTORY", start->history_folder);
    if (list_value(environment, "SCOPESHELF_MARK") == NULL)
        list_set(environment, "SCOPESHELF_MARK", DEFAULT_MARK);

    if (family == SHELL_ZSH) {
        list_set(environment, "SCOPESHELF_ZSH", start->shell);
        const char *own = list_value(environment, "ZDOTDIR");
        if (own != NULL)
            list_set(environment, "SCOPESHELF_ZDOTDIR", own);
        list_set(environment, "ZDOTDIR", shims);
    } else if (family == SHELL_BASH) {
        list_set(environment, "SCOPESHELF_BASH", start->shell);
        /* A login bash ignores --rcfile, so the shim reads the login files itself. */
        if (start->login)
            list_set(environment, "SCOPESHELF_LOGIN", "1");
    } else if (family == SHELL_FISH) {
        list_set(environment, "SCOPESHELF_FISH", start->shell);
    } else if (family == SHELL_OTHER) {
        autofree char *prompt = xasprintf("%s$ ", list_value(environment, "SCOPESHELF_MARK"));
        autofree char *history = path_join(start->history_folder, "sh_history");
        list_set(environment, "PS1", prompt);
        list_set(environment, "HISTFILE", history);
    }
}

bool shim_is_for(const Embedded *file, const char *shell)
{
    const ShellFamily family = shell_family(shell);
    return family == SHELL_FISH || (family != SHELL_OTHER && !text_starts(file->name, "fish/"));
}

List shim_command(const ShimStart *start, List *environment)
{
    const ShellFamily family = shell_family(start->shell);
    autofree char *shims = path_join(start->session_folder, shell_family_name(family));
    add_variables(start, shims, environment);

    List command = {0};
    list_take(&command,
              family == SHELL_FISH ? path_join(shims, "bin/fish") : xstrdup(start->shell));
    if (family == SHELL_BASH) {
        list_add(&command, "--rcfile");
        list_take(&command, path_join(shims, "rc.bash"));
    } else if (start->login) {
        list_add(&command, "-l");
    }
    return command;
}
