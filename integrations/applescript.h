/* The AppleScript bridges. Each script is constant, and its one piece of data is an argument. */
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
    /* A terminal's line holds 1,024 bytes, with its end. */
    APPLESCRIPT_MAX_TYPED_BYTES = 1000,
};

/* The osascript command. */
List applescript_command(Bridge bridge, const char *text);
/* The number that ends osascript's complaint, in any language; or 0. */
int applescript_error_number(const char *error_text);
