#include "tests/soak/soak.h"

#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void keep_orphans(void)
{
    /* The tests share this process, so it may still have the orphans of earlier ones. */
    await_solitude();
    assert_true(system_enter_test_network());
    assert_int_equal(prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), 0);
}

size_t await_solitude(void)
{
    const time_t deadline = time(NULL) + timeout_seconds();
    size_t orphans = 0;
    for (pid_t child; (child = waitpid(-1, NULL, WNOHANG)) >= 0; usleep(1000)) {
        orphans += child > 0;
        if (time(NULL) > deadline)
            fail_msg("these are left:\n%s", ok("ps -o pid,ppid,stat,wchan:20,args -U $(id -u)"));
    }
    return orphans;
}
