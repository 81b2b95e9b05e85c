#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "tests/soak/soak.h"

enum {
    STARTS = 2000
};

/* Some end with a program still running, some fail, and some are refused. */
static const char *const scripts[] = {
    "scopeshelf run . -- true",
    "echo a | scopeshelf run . --no-network -- cat",
    "scopeshelf run . --allow-host api.example.test --preset claude --publish 3000 -- true",
    "scopeshelf run . --watch -- sh -c 'touch /tmp/a /dev/shm/a; setsid sleep 600 & ! cat ~/secret'",
    "echo exit | scopeshelf shell .",
    "script -qec 'scopeshelf run . -- tty' /dev/null",
    "scopeshelf run . -- missing; test $? = 127",
    "scopeshelf run . ./missing -- true; test $? = 125",
};

#define TRACES                                                                                     \
    "cat /proc/self/mountinfo; find $ROOT ! -name '*.jsonl.1' | sort;"                             \
    "find /tmp /var/tmp /dev/shm /run -maxdepth 2 -user $(id -u) ! -path \"$ROOT*\" 2>&- | sort"

/* What the kernel keeps without a process would use these up long before the end. */
static void limit(const char *name)
{
    autofree char *path = xasprintf("/proc/sys/user/max_%s", name);
    autoclose int fd = open(path, O_WRONLY);
    assert_true(file_write_all(fd, "200", strlen("200")));
}

TEST(two_thousand_starts_leave_nothing_behind)
{
    keep_orphans();
    limit("user_namespaces");
    limit("mnt_namespaces");
    limit("net_namespaces");
    ok("git init -q");
    for (size_t i = 0; i < COUNT(scripts); i++)
        ok(scripts[i]);
    ok("{ " TRACES "; } >../before");

    for (size_t i = 0; i < STARTS; i++) {
        ok(scripts[i % COUNT(scripts)]);
        assert_int_equal(await_solitude(), 0);
    }
    ok("{ " TRACES "; } | diff ../before -");
    /* The test network has no socket left, as it would for a descriptor in flight. */
    eventually("test $(wc -l </proc/net/unix) = 1");
}
