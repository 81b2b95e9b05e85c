/*
 * macOS gives its consent to control a terminal to a program, and for a script that would be the
 * shell. So on a Mac the bundle is an applet, which has a program of its own and runs the script.
 */
#include "wrapper/desktop/application.h"

#include "banner/catalogue.h"
#include "banner/page.h"
#include "base/file.h"
#include "base/path.h"
#include "integrations/applescript.h"
#include "wrapper/config/system.h"
#include "wrapper/desktop/apple_tool.h"

#define APPLET_PROGRAM "applet"

static bool save_icon(const char *bundle, const Starter *starter)
{
    autofree char *path = path_join(bundle, "Contents/Resources/" BUNDLE_ICON);
    autofree char *folder = path_parent(path);
    autobuffer icon = bundle_icon(starter);
    autoclose int fd =
        folder_create(folder) ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0644) : -1;
    return fd >= 0 && file_write_all(fd, icon.data, icon.length);
}

static bool save_files(const char *bundle, const Starter *starter, bool is_applet)
{
    autofree char *list_path = path_join(bundle, "Contents/Info.plist");
    autofree char *script_path =
        xasprintf("%s/Contents/%s/" BUNDLE_PROGRAM, bundle, is_applet ? "Resources" : "MacOS");
    autofree char *list =
        bundle_property_list(starter, is_applet ? APPLET_PROGRAM : BUNDLE_PROGRAM);
    autofree char *script = bundle_program(starter);
    return file_save_program(script_path, script) && file_save(list_path, list, true) &&
           save_icon(bundle, starter);
}

/* osacompile signs the applet, and the added files break that signature. */
static bool save_applet(const Machine *machine, const char *path, const Starter *starter,
                        Error *error)
{
    autofree char *folder = path_parent(path);
    autolist compile = applescript_compile_applet(path);
    autolist sign = {0};
    LIST_ADD(&sign, "/usr/bin/codesign", "--force", "--sign", "-", path);
    return folder_create(folder) && apple_tool_call(machine, &compile, error) &&
           save_files(path, starter, true) && apple_tool_call(machine, &sign, error);
}

bool application_save(const Machine *machine, const char *path, const Starter *starter)
{
    AUTO(error_free) Error error = {0};
    if (system_selected() == SYSTEM_MACOS && save_applet(machine, path, starter, &error))
        return true;
    if (error.lines.count > 0) {
        advise(&error, "%s", _("The starter is a script instead, so it may open only Terminal."));
        say_error(&error);
    }
    return file_remove_tree(path) && save_files(path, starter, false);
}
