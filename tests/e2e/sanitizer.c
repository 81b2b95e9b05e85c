/* Under `./dev sanitize`, silence means something only if a report from each process arrives. */
#include <signal.h>
#include <time.h>

#include "base/buffer.h"
#include "tests/support/fixtures.h"
#include "wrapper/ipc/gate_channel.h"

static void await_report(const char *part)
{
    autobuffer reports = {0};
    const time_t deadline = time(NULL) + timeout_seconds();
    do {
        usleep(5000);
        buffer_add(&reports, take_sanitizer_reports());
    } while (strstr(reports.data, "ABORTING\n") == NULL && time(NULL) <= deadline);
    assert_contains(reports.data, part);
}

LINUX_TEST(a_report_arrives_from_every_process)
{
    const char *const finders[] = {
        "cat pid",
        ("pgrep -P $(cat pid) -f -- " GATE_COMMAND),
        "pgrep -P $(cat pid) scopeshelf-guar",
        "pgrep -P $(pgrep -P $(cat pid) bwrap)",
    };
    if (!program_is_sanitized())
        skip();
    for (size_t i = 0; i < COUNT(finders); i++) {
        ok("rm -f up");
        background(
            "echo $$ >pid; exec scopeshelf run . --allow-host api.example.test -- sh -c 'touch up; exec sleep 600' 2>/dev/null");
        eventually("test -e up");
        const pid_t process = (pid_t)strtol(ok(finders[i]), NULL, 10);
        assert_true(process > 1);
        assert_int_equal(kill(process, SIGSEGV), 0);
        await_report("AddressSanitizer: SEGV");
    }
}
