#include <ctype.h>

#include "base/buffer.h"
#include "base/text.h"
#include "integrations/applescript.h"
#include "integrations/plist.h"
#include "integrations/starter.h"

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

char *bundle_property_list(const Starter *starter, const char *executable)
{
    autofree char *identifier = identifier_of(starter->short_name);
    autofree char *label = text_escape(starter->label);
    /* Without the architectures a script counts as an Intel program, and macOS asks for Rosetta. */
    autolist architectures = list_split("arm64 x86_64", " ");
    Buffer plist = plist_begin();
    plist_add_string(&plist, "CFBundleExecutable", executable);
    plist_add_string(&plist, "CFBundleIconFile", BUNDLE_ICON);
    plist_add_string(&plist, "CFBundleIdentifier", identifier);
    plist_add_string(&plist, "CFBundleName", label);
    plist_add_string(&plist, "CFBundlePackageType", "APPL");
    plist_add_string(&plist, "NSAppleEventsUsageDescription", starter->comment);
    plist_add_strings(&plist, "LSArchitecturePriority", &architectures);
    plist_add_true(&plist, "LSUIElement");
    return plist_finish(&plist);
}

char *bundle_program(const Starter *starter)
{
    autofree char *line = list_shell_line(starter->command);
    autofree char *script = applescript_alert_on_failure(line);
    return xasprintf("#!/bin/sh\n%s", script);
}
