/* `check` can fail: see tests/standin/weakened.c. */
#include <string.h>

#include "tests/support/world.h"

static void opens(const char *protection, const char *attempts)
{
    autofree char *script =
        xasprintf("set -f; cp $ROOT/bin/scopeshelf $ROOT/without-%s && $ROOT/without-%s check %s",
                  protection, protection, attempts);
    const Result result = sh(script);
    /* This kernel may lack what the protection is for, such as TIOCSTI for ordinary users. */
    if (strstr(result.output, "\n0 held, 0 open") != NULL &&
        strstr(result.output, "it fails without the sandbox too") != NULL)
        print_message("not applicable here: %s\n", protection);
    else if (result.status != 1 || strstr(result.output, "\n0 held") == NULL)
        fail_msg("without %s:\n%s", protection, result.output);
}

LINUX_TEST(taking_out_any_protection_opens_its_attempts)
{
    const char *const cases[][2] = {
        {"hiding", "home-file home-listing home-by-* other-* shared-temp symlink"},
        {"blocks",
         "blocked-file ssh-key* aws shell-history agent-sign-in rename-blocked launcher-store record-of-grants"},
        {"protection", "git-hook git-config* submodule-config agent-hook own-program"},
        {"read-only-grants", "read-only-grant* program-folder startup-file"},
        {"read-only-system", "system-folder"},
        {"pins", "rename-ancestor git-folder-swap"},
        {"network-namespace", "connect-when-off listen-when-off"},
        {"ipc-namespace", "shared-memory"},
        {"pid-namespace", "signal kill-supervisor"},
        {"dropping-capabilities", "capabilities"},
        {"refusing-unshare", "nested-namespace"},
        {"refusing-keyctl", "kernel-keyring"},
        {"refusing-io_uring_setup", "io-uring"},
        {"closing-init", "memory-of-init"},
        {"landlock", "abstract-socket"},
        {"closing-descriptors", "inherited-descriptor"},
        {"pumps", "redirected-*"},
        {"short-environment", "variable"},
        {"record-of-grants", "planted-*"},
        {"guard", "replaced-blocked-file"},
        {"ending-with-the-guard", "guard-killed"},
        {"terminal-filter",
         "clipboard-* kitty-* file-transfer image-* iterm-* multiplexer-* title-* answerback screen-checksum printing"},
        {"host-filter", "unlisted-host name-for-loopback"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        opens(cases[i][0], cases[i][1]);
    if (sh("test $(cat /proc/sys/dev/tty/legacy_tiocsti) = 0").status != 0)
        opens("refusing-ioctl", "keystroke-injection");
}
