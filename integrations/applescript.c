#include "integrations/applescript.h"

#include "base/embedded.h"

extern const Embedded script_files[];

static const char *const names[] = {
    [BRIDGE_ITERM] = "iterm.applescript",
    [BRIDGE_TERMINAL] = "terminal.applescript",
    [BRIDGE_FOLDER] = "folder.applescript",
    [BRIDGE_ALERT] = "alert.applescript",
};

List applescript_command(Bridge bridge, const char *text)
{
    autolist lines = list_split(embedded_text(script_files, names[bridge]), "\n");
    List command = {0};
    list_add(&command, "/usr/bin/osascript");
    EACH(line, &lines)
        LIST_ADD(&command, "-e", *line);
    LIST_ADD(&command, "--", text);
    return command;
}

List applescript_compile_applet(const char *bundle)
{
    List command = {0};
    LIST_ADD(&command, "/usr/bin/osacompile", "-o", bundle, "-e",
             embedded_text(script_files, "applet.applescript"));
    return command;
}

List applescript_menu_command(const char *setup)
{
    List command = {0};
    LIST_ADD(&command, "/usr/bin/osascript", "-l", "JavaScript", "-e",
             embedded_text(script_files, "menu.js"), "--", setup);
    return command;
}

char *applescript_alert_on_failure(const char *line)
{
    autolist alert = applescript_command(BRIDGE_ALERT, "");
    free(alert.items[--alert.count]);
    autofree char *show = list_shell_line(&alert);
    /* The braces also capture the shell's own error, in case scopeshelf has been moved. */
    return xasprintf(
        "message=$({ %s; } 2>&1) ||\n    [ -z \"$message\" ] || exec %s \"$message\"\n", line,
        show);
}

int applescript_error_number(const char *error_text)
{
    const char *opening = strrchr(error_text, '(');
    char *end = NULL;
    const long number = opening ? strtol(opening + 1, &end, 10) : 0;
    return end != NULL && *end == ')' && end[1 + strspn(end + 1, "\r\n")] == '\0' ? (int)number : 0;
}
