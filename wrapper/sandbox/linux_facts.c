#include "base/file.h"
#include "base/path.h"
#include "base/process.h"
#include "wrapper/sandbox/finding.h"
#include "wrapper/sandbox/linux_bwrap.h"

enum {
    MAX_SETTING_BYTES = 4096
};

static const char *const settings[] = {"/sys/kernel/security/lsm",
                                       "/proc/sys/user/max_user_namespaces",
                                       "/proc/sys/kernel/unprivileged_userns_clone",
                                       "/proc/sys/kernel/apparmor_restrict_unprivileged_userns",
                                       "/proc/sys/fs/inotify/max_user_watches"};

static void add_first_line(List *facts, const char *name, const char *text)
{
    if (text != NULL)
        list_take(facts, xasprintf("%s=%.*s", name, (int)strcspn(text, "\n"), text));
}

void sandbox_add_facts(List *facts)
{
    autolist command = {0};
    AUTO(error_free) Error ignored = {0};
    LIST_ADD(&command, bwrap_find(&ignored), "--version");
    autoclose int output = scratch_open();
    const pid_t child =
        command.count > 0 ? process_start(&(Process){&command, .descriptors = {0, output}}) : -1;
    autofree char *version = child > 0 && process_wait(child) == 0 ? scratch_read(output) : NULL;
    add_first_line(facts, "backend", version);
    for (size_t i = 0; i < COUNT(settings); i++) {
        autofree char *text = file_read(settings[i], MAX_SETTING_BYTES, NULL);
        add_first_line(facts, path_name(settings[i]), text);
    }
}
