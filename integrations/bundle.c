#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "integrations/applescript.h"
#include "integrations/starter.h"

static void add_string(Buffer *plist, const char *key, const char *value)
{
    autofree char *shown = text_escape(value);
    buffer_printf(plist, "\t<key>%s</key>\n\t<string>", key);
    for (const char *c = shown; *c != '\0'; c++) {
        if (strchr("&<>", *c) != NULL)
            buffer_printf(plist, "&#%d;", *c);
        else
            buffer_append(plist, c, 1);
    }
    buffer_add(plist, "</string>\n");
}

/* A bundle identifier may have only letters, digits, dots and hyphens. */
static char *identifier_of(const char *short_name)
{
    Buffer identifier = {0};
    buffer_add(&identifier, "local.scopeshelf.starter.");
    for (const unsigned char *c = (const unsigned char *)short_name; *c != '\0'; c++) {
        if ((*c < 0x80 && isalnum(*c)) || *c == '-')
            buffer_append(&identifier, c, 1);
        else
            buffer_printf(&identifier, ".%02x", *c);
    }
    return buffer_finish(&identifier);
}

char *bundle_property_list(const Starter *starter)
{
    autofree char *identifier = identifier_of(starter->short_name);
    Buffer plist = {0};
    buffer_add(&plist, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
                       "<!DOCTYPE plist PUBLIC \"-//Apple//DTD PLIST 1.0//EN\" "
                       "\"http://www.apple.com/DTDs/PropertyList-1.0.dtd\">\n"
                       "<plist version=\"1.0\">\n<dict>\n");
    add_string(&plist, "CFBundleExecutable", BUNDLE_PROGRAM);
    add_string(&plist, "CFBundleIdentifier", identifier);
    add_string(&plist, "CFBundleName", starter->label);
    add_string(&plist, "CFBundlePackageType", "APPL");
    add_string(&plist, "NSAppleEventsUsageDescription", starter->comment);
    /* Without the architectures a script counts as an Intel program, and macOS asks for Rosetta. */
    buffer_add(&plist,
               "\t<key>LSArchitecturePriority</key>\n"
               "\t<array>\n\t\t<string>arm64</string>\n\t\t<string>x86_64</string>\n\t</array>\n"
               "\t<key>LSUIElement</key>\n\t<true/>\n"
               "</dict>\n</plist>\n");
    return buffer_finish(&plist);
}

char *bundle_program(const Starter *starter)
{
    autolist alert = applescript_command(BRIDGE_ALERT, "");
    free(alert.items[--alert.count]);
    autofree char *show = list_shell_line(&alert);
    autofree char *line = list_shell_line(starter->command);
    /* The braces also capture the shell's own error, in case scopeshelf has been moved. */
    return xasprintf(
        "#!/bin/sh\nmessage=$({ %s; } 2>&1) ||\n    [ -z \"$message\" ] || exec %s \"$message\"\n",
        line, show);
}
