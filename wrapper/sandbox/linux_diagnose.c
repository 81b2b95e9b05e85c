#include <sys/inotify.h>

#include "banner/catalogue.h"
#include "base/process.h"
#include "wrapper/init/linux_landlock.h"
#include "wrapper/init/linux_seccomp.h"
#include "wrapper/limits/meter.h"
#include "wrapper/sandbox/finding.h"
#include "wrapper/sandbox/linux_userns.h"
#include "wrapper/sandbox/linux_warnings.h"

/* Only a try can tell, and a filter cannot be taken off again. */
static bool is_listener_taken(void)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(seccomp_report_file_calls() < 0 && errno == EBUSY);
    return child > 0 && process_wait(child) == 1;
}

void sandbox_diagnose(Findings *findings)
{
    Error *lack = findings_add(findings, "abstract-sockets",
                               N_("Abstract sockets outside, such as X11's, are closed"));
    if (!landlock_closes_abstract_sockets()) {
        fail(lack, "%s", _("With an open network, a sandbox can reach them."));
        advise(
            lack, "%s",
            _("Start with --allow-host '*', which closes them and keeps the internet, or use Linux 6.12 with Landlock switched on."));
    }

    lack = findings_add(findings, "path-sockets",
                        N_("Sockets outside are closed, whenever they are made"));
    if (!landlock_closes_path_sockets()) {
        fail(
            lack, "%s",
            _("One that appears in a grant is covered only a moment later, and a container's is not."));
        advise(
            lack, "%s",
            _("Keep sockets out of granted folders, or use Linux 7.1 with Landlock switched on."));
    }

    lack =
        findings_add(findings, "guard",
                     N_("A blocked or protected file that is replaced is covered again at once"));
    autoclose int fd = inotify_init1(IN_CLOEXEC);
    if (fd < 0 || inotify_add_watch(fd, "/", IN_DELETE_SELF) < 0) {
        fail(lack, "%s",
             _("Your inotify limits are reached, so it takes up to a tenth of a second."));
        advise(
            lack, "%s",
            _("To raise them: sudo sysctl -w fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288"));
    }

    lack =
        findings_add(findings, "fuse",
                     N_("A hidden file that a program misses is reported, and can be asked for"));
    autoclose int device = open("/dev/fuse", O_RDWR | O_CLOEXEC);
    if (device < 0) {
        fail(lack, _("That needs /dev/fuse: %s. Without it, only --watch and request do so."),
             translate_errno(errno));
        advise(lack, "%s", _("Install the package fuse3. In a container, add --device /dev/fuse."));
    }

    lack = findings_add(findings, "listener", N_("System calls can be watched"));
    if (is_listener_taken())
        warnings_explain_listener(lack);

    userns_can_nest(findings_add(findings, "nesting", N_("AppArmor permits nested-sandbox")));

    lack = findings_add(findings, "limits",
                        N_("The kernel holds --memory and --processes, by a cgroup"));
    if (!meter_can_use_cgroup()) {
        fail(lack, "%s", _("They are held by polling, so a hog can pass them for a moment."));
        advise(
            lack, "%s",
            _("With systemd and cgroup v2, this gets you one: systemd-run --user --scope scopeshelf ..."));
    }
}
