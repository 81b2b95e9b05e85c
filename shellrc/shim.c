#include "shellrc/shim.h"

#include "base/path.h"
#include "base/text.h"
#include "shellrc/family.h"

#define DEFAULT_MARK "[sandbox] "

static List start_zsh(const ShimStart *start, const char *shims, List *environment)
{
    const char *own = list_value(environment, "ZDOTDIR");
    if (own != NULL)
        list_set(environment, "SCOPESHELF_ZDOTDIR", own);
    list_set(environment, "ZDOTDIR", shims);

    List command = {0};
    LIST_ADD(&command, start->shell, start->login ? "-l" : NULL);
    return command;
}

/* A login bash ignores --rcfile, so the shim reads the login files itself. */
static List start_bash(const ShimStart *start, const char *shims, List *environment)
{
    if (start->login)
        list_set(environment, "SCOPESHELF_LOGIN", "1");

    autofree char *rc = path_join(shims, "rc.bash");
    List command = {0};
    LIST_ADD(&command, start->shell, "--rcfile", rc);
    return command;
}

static List start_fish(const ShimStart *start, const char *shims, List *environment)
{
    list_set(environment, "SCOPESHELF_FISH", start->shell);

    autofree char *starter = path_join(shims, "bin/fish");
    List command = {0};
    LIST_ADD(&command, starter, start->login ? "-l" : NULL);
    return command;
}

static List start_other(const ShimStart *start, const char *shims, List *environment)
{
    (void)shims;
    autofree char *prompt = xasprintf("%s$ ", list_value(environment, "SCOPESHELF_MARK"));
    autofree char *history = path_join(start->history_folder, "sh_history");
    list_set(environment, "PS1", prompt);
    list_set(environment, "HISTFILE", history);

    List command = {0};
    LIST_ADD(&command, start->shell, start->login ? "-l" : NULL);
    return command;
}

static List (*const starters[])(const ShimStart *, const char *, List *) = {
    [SHELL_OTHER] = start_other,
    [SHELL_ZSH] = start_zsh,
    [SHELL_BASH] = start_bash,
    [SHELL_FISH] = start_fish,
};

bool shim_is_for(const Embedded *file, const char *shell)
{
    return text_starts(file->name, shell_family_name(shell_family(shell)));
}

List shim_command(const ShimStart *start, List *environment)
{
    const ShellFamily family = shell_family(start->shell);
    autofree char *shims = path_join(start->session_folder, shell_family_name(family));
    list_set(environment, "SCOPESHELF_HISTORY", start->history_folder);
    if (list_value(environment, "SCOPESHELF_MARK") == NULL)
        list_set(environment, "SCOPESHELF_MARK", DEFAULT_MARK);
    return starters[family](start, shims, environment);
}
