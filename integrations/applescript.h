/* Our AppleScripts. Each is constant text, and gets its one piece of data as an argument. */
#pragma once

#include "base/list.h"

typedef enum {
    BRIDGE_ITERM,    /* types the text into a new window */
    BRIDGE_TERMINAL, /* likewise */
    BRIDGE_FOLDER,   /* asks for a folder under that prompt, and prints its path */
    BRIDGE_ALERT,    /* shows the text */
} Bridge;

enum {
    APPLESCRIPT_CANCELLED = -128,
    APPLESCRIPT_NOT_PERMITTED = -1743,
    /* A line typed into a terminal holds 1,024 bytes, including the newline. */
    APPLESCRIPT_MAX_TYPED_BYTES = 1000,
};

/* The osascript command. */
List applescript_command(Bridge bridge, const char *text);
/* The command that makes an application, which runs its own Contents/Resources/start. */
List applescript_compile_applet(const char *bundle);
/* The command that shows the menu bar item; scripts/menu.js describes `setup`. */
List applescript_menu_command(const char *setup);
/* A shell script that runs `line`, and shows its error in a dialog. The caller frees it. */
char *applescript_alert_on_failure(const char *line);
/* The error number that ends osascript's message in every language, or 0. */
int applescript_error_number(const char *error_text);
