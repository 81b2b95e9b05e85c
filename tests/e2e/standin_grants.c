/* Live grants on macOS, against the extensions of tests/standin. */
#include "tests/support/mocks.h"
#include "tests/support/screen.h"

#define HELD "sed \"s|$HOME|~|; /^$/d; s/.*\\.\\([a-z-]* \\)/\\1/\" $ROOT/extensions | sort"
#define REQUEST "$SCOPESHELF_SESSION/bin/scopeshelf request "

static Window *start(const char *arguments)
{
    furnish();
    put("data/deep/a b/file", "content\n");
    put("data/deep/keys", "hidden\n");
    put("../../extensions", "");
    autofree char *script = xasprintf("exec scopeshelf shell %s", arguments);
    Window *window = window_open(script);
    see(window, MARK);
    return window;
}

LINUX_TEST(allow_and_revoke_issue_and_release_extensions)
{
    Window *window = start(".");
    ok("scopeshelf allow ~/data/deep/'a b':ro");
    prints(HELD, "read ~/data/deep/a b\ntraverse ~/data\n");
    ok("scopeshelf allow ~/data/deep/'a b'");
    prints(HELD, "read-write ~/data/deep/a b\ntraverse ~/data\n");
    assert_contains(ok("scopeshelf ps"), "+ ~/data/deep/a b");
    ok("scopeshelf revoke ~/data/deep/'a b'");
    prints(HELD, "");
    ok("scopeshelf allow ~/secret:ro");
    prints(HELD, "read ~/secret\n");
    window_close(window);
    prints(HELD, "");
}

LINUX_TEST(a_request_is_granted_without_a_restart)
{
    Window *window = start(".");
    type(window, REQUEST "~/data:ro; echo status $?\r");
    answer_card(window, "Allow this path for this shell", "1\r");
    see(window, "status 0");
    prints(HELD, "read ~/data\n");
    type(window, REQUEST "~/beside; echo then $?\r");
    answer_card(window, "asks for a new folder", "1\r");
    see(window, "then 0");
    prints(HELD, "read ~/data\nread-write ~/beside\n");
}

LINUX_TEST(what_an_extension_cannot_protect_needs_a_start)
{
    Window *window = start(". ~/data/deep/'a b':ro --block ~/data/deep/keys");
    ok("git init -q ~/other");
    fails("scopeshelf allow ~/other", 125, "needs a new start");
    fails("scopeshelf allow ~/data/deep", 125, "needs a new start");
    fails("scopeshelf allow --enable keychain", 125, "only at a start");
    fails("scopeshelf revoke ~/data/deep/'a b'", 125, "stays granted until the sandbox ends");
    prints(HELD, "");
    ok("scopeshelf allow ~/other:ro && scopeshelf allow ~/data:ro");
    type(window, REQUEST "~/other\r");
    see(window, "A restart ends:");
    answer_card(window, "1  Restart this shell with this path", "1\r");
    see(window, "Allowed since the start: ~/other");
    ok("grep -qz 'other/.git/hooks$' $ROOT/sandbox-exec");
}

LINUX_TEST(a_request_that_needs_a_start_can_be_saved_for_the_next)
{
    furnish();
    ok("git init -q ~/other");
    Window *window = window_open("exec scopeshelf run work . -- sh -c '" REQUEST "~/other'");
    answer_card(window, "2  Save this path in work, for the next start", "2\r");
    assert_int_equal(window_wait(window), 1);
    ok("! grep -q me/other $ROOT/sandbox-exec && scopeshelf run work . -- true && grep -q me/other $ROOT/sandbox-exec");
}

LINUX_TEST(a_grant_that_does_not_take_is_undone_and_a_restart_is_offered)
{
    Window *window = start(".");
    const char *const faults[] = {"issue", "path", "consume", "effect"};
    for (size_t i = 0; i < COUNT(faults); i++) {
        put("../../fault", faults[i]);
        fails("scopeshelf allow ~/data:ro", 125, "macOS has not applied the change of ~/data");
        prints(HELD, "");
        assert_lacks(ok("scopeshelf ps"), "+ ~/data");
    }
    type(window, REQUEST "~/data:ro\r");
    answer_card(window, "Allow this path for this shell", "1\r");
    answer_card(window, "1  Restart this shell with ~/data", "1\r");
    see(window, "Read-only:  ~/data");
    ok("grep -qz 'me/data$' $ROOT/sandbox-exec");
}

LINUX_TEST(a_revocation_that_does_not_take_ends_the_sandbox)
{
    Window *window = start(".");
    ok("scopeshelf allow ~/data");
    put("../../fault", "release");
    fails("scopeshelf revoke ~/data", 125, "macOS has not applied");
    assert_int_equal(window_wait(window), 125);
    see(window, "the sandbox was ended, because ~/data");
}

LINUX_TEST(a_stopped_init_cannot_keep_a_revoked_path)
{
    Window *window = start(".");
    ok("scopeshelf allow ~/data");
    enter(window, "kill -STOP $PPID");
    assert_int_not_equal(sh("scopeshelf revoke ~/data").status, 0);
    assert_int_equal(window_wait(window), 125);
}

LINUX_TEST(a_detached_process_outlives_the_sandbox_only_without_its_live_grants)
{
    const char *const ends[] = {"exit\r", "kill -KILL $PPID\r"};
    for (size_t i = 0; i < COUNT(ends); i++) {
        Window *window = start(".");
        ok("rm -f pid; scopeshelf allow ~/data");
        enter(window, "setsid -f sh -c 'echo $$ >pid; exec sleep 60' </dev/null >/dev/null 2>&1");
        eventually("test -s pid");
        type(window, ends[i]);
        window_wait(window);
        if (i == 0)
            ok("grep -q 'State:.S' /proc/$(cat pid)/status && kill $(cat pid)");
        else
            ok("! grep -s 'State:.S' /proc/$(cat pid)/status");
    }
}

LINUX_TEST(a_feature_cannot_lift_a_block_or_be_taken_out_of_the_profile)
{
    put(".aws/config", "");
    put(".kube/config", "");
    Window *window = start(". --enable kubectl");
    fails("scopeshelf allow --enable cloud-credentials", 125, "needs a new start");
    fails("scopeshelf revoke --enable kubectl", 125, "stays granted until the sandbox ends");
    prints(HELD, "");
    enter(window, "true");
}
