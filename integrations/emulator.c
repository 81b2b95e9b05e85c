#include "integrations/emulator.h"

#include <strings.h>

#include "base/path.h"
#include "base/text.h"

const Emulator emulators[] = {
    {"iterm", .application = "iTerm", ON_MACOS_BRIDGED, BRIDGE_ITERM},
    {"terminal", .application = "Terminal", ON_MACOS_BRIDGED, BRIDGE_TERMINAL},
    {"ptyxis", {"--new-window", "--"}, .desktop = "GNOME"},
    {"gnome-terminal", {"--"}, .desktop = "GNOME"},
    {"kgx", {"--"}, .desktop = "GNOME"},
    {"konsole", {"-e"}, .desktop = "KDE"},
    {"xfce4-terminal", {"-x"}, .desktop = "XFCE"},
    {"mate-terminal", {"-x"}, .desktop = "MATE"},
    {"xdg-terminal-exec", .flags = {NULL}},
    {"x-terminal-emulator", .flags = {"-e"}},
    {"ghostty", {"-e"}, .application = "Ghostty", ON_MACOS_ONE_COMMAND},
    {"kitty", .application = "kitty", ON_MACOS_WORDS},
    {"wezterm", {"start", "--"}, .application = "WezTerm", ON_MACOS_WORDS},
    {"alacritty", {"-e"}, .application = "Alacritty", ON_MACOS_WORDS},
    {"foot", .flags = {NULL}},
    {"xterm", .flags = {"-e"}},
    {0},
};

static const struct {
    const char *alias;
    const char *name;
} aliases[] = {{"iterm2", "iterm"}, {"apple_terminal", "terminal"}};

const Emulator *emulator_find(const char *name)
{
    autofree char *rooted = path_join("/", name);
    autofree char *clean = path_clean(rooted);
    autofree char *bare = text_before(clean, ".app");
    const char *wanted = path_name(bare);
    for (size_t i = 0; i < COUNT(aliases); i++)
        if (strcasecmp(wanted, aliases[i].alias) == 0)
            wanted = aliases[i].name;
    for (const Emulator *emulator = emulators; emulator->name != NULL; emulator++)
        if (strcasecmp(wanted, emulator->name) == 0)
            return emulator;
    return NULL;
}

List emulator_linux_command(const char *program, const List *words)
{
    const Emulator *known = emulator_find(program);
    List command = {0};
    list_add(&command, program);
    list_add_all(&command, (known ? known : emulator_find("xterm"))->flags);
    LIST_ADD(&command, "/bin/sh", "-c", "trap : INT; \"$@\"; cd; exec \"${SHELL:-/bin/sh}\"", "sh");
    list_extend(&command, words);
    return command;
}

/* csh takes -l only as its sole option. */
List emulator_login_command(const List *words)
{
    autofree char *line = list_shell_line(words);
    List command = {0};
    LIST_ADD(&command, "/bin/sh", "-c",
             "case $SHELL in *csh) exec \"$SHELL\" -i -c \"$0\" ;; esac; "
             "exec \"${SHELL:-/bin/sh}\" -l -i -c \"$0\"");
    list_take(&command, xasprintf("exec %s", line));
    return command;
}

List emulator_macos_command(const Emulator *emulator, const char *application, const List *words)
{
    /* The command is one string, as macOS has an application open each argument that is a file. */
    autolist login = emulator_login_command(words);
    autofree char *line = list_shell_line(&login);
    autofree char *script = xasprintf("trap : INT; %s; cd; exec \"${SHELL:-/bin/zsh}\" -l", line);
    autolist shell = {0};
    LIST_ADD(&shell, "/bin/sh", "-c", script);

    List command = {0};
    LIST_ADD(&command, "/usr/bin/open", "-n", "-a", application, "--args");
    if (emulator->on_macos == ON_MACOS_ONE_COMMAND) {
        autofree char *whole = list_shell_line(&shell);
        list_take(&command, xasprintf("--initial-command=%s", whole));
    } else {
        list_add_all(&command, emulator->flags);
        list_extend(&command, &shell);
    }
    return command;
}
