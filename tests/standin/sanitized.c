/*
 * Linked only into the builds with ASan and UBSan. Nobody reads the standard error of init, the
 * gate or the guard, so each report also goes to a FIFO that the end-to-end tests read.
 */
#include <sys/prctl.h>

#include "base/libc.h"
#include "tests/support/sanitizer.h"

enum {
    HIGH_DESCRIPTOR = 200 /* above those that the product assigns by number */
};

static int reports = -1;

/* The FIFO is opened before main(), because a confined process cannot open it. */
__attribute__((constructor)) static void open_reports(void)
{
    char folder[PATH_MAX] = "";
    int fd = -1;
    if (readlink("/proc/self/exe", folder, sizeof folder - 1) < 0)
        return;
    for (char *slash; fd < 0 && (slash = strrchr(folder, '/')) != NULL;) {
        char path[sizeof folder + sizeof SANITIZER_FIFO];
        *slash = '\0';
        snprintf(path, sizeof path, "%s/" SANITIZER_FIFO, folder);
        if (access(path, F_OK) == 0)
            fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    }
    if (fd < 0)
        return;
    reports = fcntl(fd, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    close(fd);
}

/* ASan asks for the signal stack before each exit, and aborts if the gate's filter refuses. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc has reserved ones */
int sigaltstack(const stack_t *stack, stack_t *old)
{
    (void)stack;
    if (old != NULL)
        *old = (stack_t){.ss_flags = SS_DISABLE};
    return 0;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming): the tools choose these names */
void __sanitizer_on_print(const char *text)
{
    if (write(reports, text, strlen(text)) < 0)
        return;
}

/*
 * Init and the gate have no environment to take options from. The guard resets every signal handler
 * that ASan does not insist on.
 */
const char *__asan_default_options(void)
{
    return "use_sigaltstack=0:handle_segv=2:detect_stack_use_after_return=1";
}

const char *__ubsan_default_options(void)
{
    return "print_stacktrace=1";
}

/* LeakSanitizer stops a process with ptrace, which init, the gate and the guard forbid. */
int __lsan_is_turned_off(void)
{
    return prctl(PR_GET_DUMPABLE, 0, 0, 0, 0) != 1;
}
/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */
