#include "wrapper/sandbox/linux_userns.h"

#include "banner/catalogue.h"
#include "base/file.h"
#include "base/text.h"

/* Ubuntu's own. One that leaves bubblewrap unconfined would give namespaces to every program. */
#define PROFILE "/etc/apparmor.d/bwrap-userns-restrict"
#define LOAD_PROFILE "sudo apparmor_parser -r " PROFILE
#define INSTALL_PROFILE                                                                            \
    "sudo apt install apparmor-profiles && sudo cp "                                               \
    "/usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d && " LOAD_PROFILE

/* Each of these forbids user namespaces if it is 0. */
static const struct {
    const char *path;
    const char *cure;
} switches[] = {
    {"/proc/sys/user/max_user_namespaces",
     N_("To allow them: sudo sysctl -w user.max_user_namespaces=16384")},
    {"/proc/sys/kernel/unprivileged_userns_clone",
     N_("To allow them: sudo sysctl -w kernel.unprivileged_userns_clone=1")},
};

static const char *const container_marks[] = {"/.dockerenv", "/run/.containerenv",
                                              "/run/systemd/container"};

static bool setting_is(const char *path, const char *value)
{
    autofree char *found = file_read(path, 64, NULL);
    return text_equal(found, value);
}

static bool apparmor_restricts(void)
{
    return setting_is("/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n");
}

static bool is_in_container(void)
{
    for (size_t i = 0; i < COUNT(container_marks); i++)
        if (access(container_marks[i], F_OK) == 0)
            return true;
    return false;
}

bool userns_advise(Error *error)
{
    for (size_t i = 0; i < COUNT(switches); i++)
        if (setting_is(switches[i].path, "0\n"))
            return advise(error, "%s", translate(switches[i].cure));
    /* A container reads its host's AppArmor setting, but can load no profile. */
    if (apparmor_restricts() && !is_in_container())
        return advise(error,
                      _("AppArmor forbids them. To load Ubuntu's profile for bubblewrap: %s"),
                      access(PROFILE, F_OK) == 0 ? LOAD_PROFILE : INSTALL_PROFILE);
    advise(error, "%s",
           _("In a container, allow them: for Docker, --security-opt seccomp=unconfined "
             "--security-opt apparmor=unconfined --security-opt systempaths=unconfined"));
    if (apparmor_restricts())
        advise(error, _("If that is not enough, run this on the host: %s"), INSTALL_PROFILE);
    return false;
}

bool userns_can_nest(Error *error)
{
    if (!apparmor_restricts() || access(PROFILE, F_OK) != 0)
        return true;
    fail(error, "%s", _("nested-sandbox has no effect under AppArmor's profile for bubblewrap"));
    return advise(
        error, "%s",
        _("Switch off the inner program's own sandbox, as --no-sandbox does for Chromium."));
}
