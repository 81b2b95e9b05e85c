#include "integrations/applescript.h"

#include "base/embedded.h"

extern const Embedded applescript_files[];

static const char *const names[] = {
    [BRIDGE_ITERM] = "iterm.applescript",
    [BRIDGE_TERMINAL] = "terminal.applescript",
    [BRIDGE_FOLDER] = "folder.applescript",
    [BRIDGE_ALERT] = "alert.applescript",
};

List applescript_command(Bridge bridge, const char *text)
{
    autolist lines = list_split(embedded_text(applescript_files, names[bridge]), "\n");
    List command = {0};
    list_add(&command, "/usr/bin/osascript");
    EACH(line, &lines)
        LIST_ADD(&command, "-e", *line);
    LIST_ADD(&command, "--", text);
    return command;
}

int applescript_error_number(const char *error_text)
{
    const char *opening = strrchr(error_text, '(');
    char *end = NULL;
    const long number = opening ? strtol(opening + 1, &end, 10) : 0;
    return end != NULL && *end == ')' && end[1 + strspn(end + 1, "\r\n")] == '\0' ? (int)number : 0;
}
