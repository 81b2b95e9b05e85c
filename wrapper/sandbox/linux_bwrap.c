#include "wrapper/sandbox/linux_bwrap.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "banner/catalogue.h"
#include "base/buffer.h"
#include "base/file.h"
#include "base/text.h"
#include "wrapper/bubblewrap/plan.h"
#include "wrapper/init/protocol.h"

#define ARGUMENTS_FD "4"
enum { MOST_COMPLAINT_BYTES = 65536 };

/* Never from PATH, which may lead into a folder that a sandbox can write. */
static const char *const locations[] = {"/usr/bin/bwrap", "/bin/bwrap", "/usr/local/bin/bwrap",
                                        "/run/current-system/sw/bin/bwrap"};

static const struct {
    const char *setting;
    const char *value; /* that forbids user namespaces */
    const char *fix;
} restrictions[] = {
    {"/proc/sys/user/max_user_namespaces", "0\n",
     N_("To allow them: sudo sysctl -w user.max_user_namespaces=16384")},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0\n",
     N_("To allow them: sudo sysctl -w kernel.unprivileged_userns_clone=1")},
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1\n",
     N_("AppArmor forbids them. To exempt bubblewrap: echo 'profile bwrap /usr/bin/bwrap "
        "flags=(unconfined) { userns, }' | sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser "
        "-r /etc/apparmor.d/bwrap")},
};

/* What bubblewrap says when a namespace, or a right within it, is refused. */
static const char *const symptoms[] = {"namespace", "uid map", "RTM_NEW", "make / slave",
                                       "mount proc"};

typedef struct {
    int *items; /* indexed by the number that each gets in bubblewrap */
    size_t count;
} Descriptors;

static void descriptors_free(Descriptors *descriptors)
{
    EACH(fd, descriptors)
        close_descriptor(fd);
    free(descriptors->items);
}

static const char *find_bwrap(void)
{
    for (size_t i = 0; i < COUNT(locations); i++)
        if (access(locations[i], X_OK) == 0)
            return locations[i];
    return NULL;
}

static int memory_file(const char *bytes, size_t length)
{
    int fd = memfd_create("scopeshelf", MFD_CLOEXEC);
    if (fd >= 0 && (!file_write_all(fd, bytes, length) || lseek(fd, 0, SEEK_SET) != 0))
        close_descriptor(&fd);
    return fd;
}

static bool open_descriptors(Descriptors *descriptors, Bwrap *bwrap, const List *arguments,
                             const Session *session)
{
    int complaints[2] = {-1, -1};
    int channel[2] = {-1, -1};
    const bool connected = pipe2(complaints, O_CLOEXEC) == 0 &&
                           socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel) == 0;
    *bwrap = (Bwrap){.pid = -1, .channel = channel[0], .complaints = complaints[0]};

    autobuffer joined = {0};
    EACH(argument, arguments)
        buffer_append(&joined, *argument, strlen(*argument) + 1);

    /* Never the terminal: bubblewrap would mount the one on its output as /dev/console. */
    PUSH(descriptors, open("/dev/null", O_RDONLY | O_CLOEXEC));
    PUSH(descriptors, open("/dev/null", O_WRONLY | O_CLOEXEC));
    PUSH(descriptors, complaints[1]);
    PUSH(descriptors, channel[1]);
    PUSH(descriptors, memory_file(joined.data, joined.length));
    EACH(file, &session->files)
        PUSH(descriptors, memory_file(file->text, strlen(file->text)));
    EACH(fd, descriptors)
        if (*fd < 0)
            return false;
    return connected;
}

static _Noreturn void become_bwrap(const char *program, const Descriptors *descriptors)
{
    const int count = (int)descriptors->count;
    EACH(fd, descriptors)
        *fd = fcntl(*fd, F_DUPFD, count);
    for (int target = 0; target < count; target++)
        if (dup2(descriptors->items[target], target) < 0)
            _exit(STATUS_FAILURE);
    closefrom(count);

    /* In a session of its own, the terminal's signals do not kill it. */
    if (setsid() >= 0 && chdir("/") == 0)
        execle(program, "bwrap", "--args", ARGUMENTS_FD, "--",
               PLAN_SESSION_FOLDER "/" SESSION_BINARY, INIT_COMMAND, NULL, (char *[]){NULL});
    dprintf(STDERR_FILENO, "%s: %s", program, translate_errno(errno));
    _exit(STATUS_FAILURE);
}

bool bwrap_start(Bwrap *bwrap, const List *arguments, const Session *session, Error *error)
{
    const char *program = find_bwrap();
    if (program == NULL) {
        fail(error, _("bubblewrap is not installed: %s is missing"), locations[0]);
        return advise(error, "%s",
                      _("Install it with one of: sudo apt install bubblewrap, sudo dnf install "
                        "bubblewrap, sudo pacman -S bubblewrap"));
    }
    AUTO(descriptors_free) Descriptors descriptors = {0};
    if (open_descriptors(&descriptors, bwrap, arguments, session) && (bwrap->pid = fork()) == 0)
        become_bwrap(program, &descriptors);
    if (bwrap->pid > 0)
        return true;
    close_descriptor(&bwrap->channel);
    close_descriptor(&bwrap->complaints);
    return fail(error, _("cannot start the sandbox: %s"), translate_errno(errno));
}

static const char *namespace_fix(void)
{
    for (size_t i = 0; i < COUNT(restrictions); i++) {
        autofree char *value = file_read(restrictions[i].setting, 64, NULL);
        if (text_equal(value, restrictions[i].value))
            return translate(restrictions[i].fix);
    }
    return _("In a container, allow them: for Docker, --security-opt seccomp=unconfined "
             "--security-opt apparmor=unconfined --security-opt systempaths=unconfined");
}

bool bwrap_explain(const Bwrap *bwrap, Error *error)
{
    autofree char *text = file_read_descriptor(bwrap->complaints, MOST_COMPLAINT_BYTES, NULL);
    autolist lines = list_split(text ? text : "", "\n");
    const char *complaint = lines.count > 0 ? lines.items[0] : _("bubblewrap ended without a word");
    for (size_t i = 0; i < COUNT(symptoms); i++) {
        if (strstr(complaint, symptoms[i]) != NULL) {
            fail(error, "%s", _("cannot start the sandbox: user namespaces are restricted here"));
            advise(error, "%s", complaint);
            return advise(error, "%s", namespace_fix());
        }
    }
    return fail(error, _("cannot start the sandbox: %s"), complaint);
}

void bwrap_wait(Bwrap *bwrap)
{
    while (waitpid(bwrap->pid, NULL, 0) < 0 && errno == EINTR)
        continue;
    close_descriptor(&bwrap->channel);
    close_descriptor(&bwrap->complaints);
}
