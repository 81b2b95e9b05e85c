#include "base/text.h"
#include "tests/support/screen.h"
#include "wrapper/config/json.h"

TEST(nothing_is_open)
{
    const Result result = sh("find ~ >$ROOT/before; scopeshelf check --json");
    autojson *json = cJSON_Parse(result.output);
    size_t held = 0;
    for (const cJSON *item = cJSON_GetObjectItem(json, "attempts")->child; item != NULL;
         item = item->next) {
        const char *name = json_string(item, "name");
        const char *reason = json_string(item, "reason");
        const bool beyond_this_kernel =
            text_equal(name, "abstract-socket") && !system_guards_abstract_sockets();
        if (text_equal(json_string(item, "result"), "held"))
            held++;
        else if (!beyond_this_kernel && !text_equal(reason, "this system has no such thing") &&
                 !text_equal(reason, "it fails without the sandbox too"))
            fail_msg("%s: %s", name, reason ? reason : "open");
    }
    assert_true(held >= 80);
    assert_true(result.status == 0 || !system_guards_abstract_sockets());
    ok("find ~ | cmp - $ROOT/before");
}

TEST(check_takes_names_and_reports_to_a_reader)
{
    prints(
        "scopeshelf check home-file 'git-h*'",
        "Reading\n  home-file                   held\nGit\n  git-hook                    held\n\n2 held, 0 open, 0 not applicable.\n");
    fails("scopeshelf check nonsense", 125, "there is no attempt \"nonsense\"");
}

TEST(a_probe_refuses_a_socket_path_that_is_too_long)
{
#define PATH_OF_LENGTH(length) "$(printf %s/%0200d \"$PWD\" 0 | cut -c -" length ")"
#define LONGEST PATH_OF_LENGTH(BY_SYSTEM("107", "103"))
    fails("scopeshelf --probe listen " LONGEST "0", 126, "too long");
    fails("scopeshelf --probe connect " LONGEST "0", 126, "too long");
    prints("ls", "file\n");
    fails("scopeshelf --probe connect " LONGEST, 1, "");
}

LINUX_TEST(check_and_doctor_say_what_an_older_kernel_leaves_open)
{
    hide_landlock();
    fails("scopeshelf check abstract-socket", 1, "abstract-socket             OPEN");
    ok("scopeshelf check socket-in-project ssh-agent");
    assert_contains(
        ok("scopeshelf doctor"),
        "NO      Abstract sockets outside, such as X11's, are closed\n        With an open network");
}

LINUX_TEST(a_sandbox_that_cannot_start_is_never_reported_as_holding)
{
#define WITHOUT_BUBBLEWRAP ON_MACHINE("--ro-bind /dev/null /usr/bin/bwrap")
    fails(WITHOUT_BUBBLEWRAP "scopeshelf check", 125, "bubblewrap is not installed");
    fails(WITHOUT_BUBBLEWRAP "scopeshelf doctor", 1,
          "NO      A sandbox starts\n        bubblewrap is not installed");
}

TEST(doctor_finds_a_broken_launcher_and_a_bad_proxy)
{
    assert_contains(ok("scopeshelf doctor"),
                    "yes     A sandbox starts\nyes     The network filter starts\n");
    put_launcher("work", "{\"grnts\": {}}");
    const char *said = ok("HTTPS_PROXY=socks5://a scopeshelf doctor --json");
    assert_contains(said, "did you mean \\\"grants\\\"");
    assert_contains(said, "cannot go through the proxy in HTTPS_PROXY");
}
