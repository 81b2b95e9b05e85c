/* --verbose: the steps of a start, and what it leaves out. */
#include "tests/support/screen.h"

#define STEPS "sed -En 's/^ +[0-9]+\\.[0-9] ms \\(\\+[0-9]+\\.[0-9]\\)  //p' said"
#define POLICY_STEPS                                                                               \
    "chose the shell and its variables\n"                                                          \
    "looked up the paths, startup files and repositories\n"                                        \
    "made the rules\n"
#define FIRST_STEP "read the settings, launcher, project file and presets\n"
#define START_STEPS(gate)                                                                          \
    FIRST_STEP "opened the back end\n" POLICY_STEPS "recorded what the sandbox can write\n"        \
               "noted the watched files\nthe kernel enforces the rules\n" gate                     \
               "the command starts\n"

TEST(each_step_is_on_standard_error_with_its_time)
{
    const char *const cases[][3] = {
        {"scopeshelf run . --verbose -- echo out 2>said", "out\n", START_STEPS("")},
        {"echo 'echo out' | scopeshelf shell . --shell /bin/sh --verbose 2>said", "out\n",
         START_STEPS("")},
        {"scopeshelf run . --allow-host api.example.test --verbose -- true 2>said", "",
         START_STEPS("the network gate listens\n")},
        {"scopeshelf dry . >plain; scopeshelf dry . --verbose 2>said | diff - plain", "",
         FIRST_STEP POLICY_STEPS},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        prints(cases[i][0], cases[i][1]);
        prints(STEPS, cases[i][2]);
        /* Each total is the one before plus the step, give or take the rounding of all three. */
        ok("tr '(+)' '   ' <said | awk '$2 == \"ms\" { gap = $1 - total - $3; total = $1; "
           "if (gap * gap > 0.04) exit 1 } END { if (total <= 0) exit 1 }'");
    }
}

TEST(json_stays_json)
{
    ok("scopeshelf dry . --json --verbose 2>said | python3 -m json.tool");
    prints(STEPS, FIRST_STEP POLICY_STEPS);
}

TEST(without_it_nothing_is_said)
{
    prints("LEFT_OUT=a scopeshelf run . -- true", "");
    prints("scopeshelf dry . 2>&1 >/dev/null", "");
    ok("echo exit | scopeshelf shell . 2>said");
    prints(STEPS, "");
}

TEST(what_is_left_out_is_named_with_the_reason_and_without_values)
{
    put(".config/scopeshelf/presets/mine.json",
        "{\"grants\": {\"readOnly\": [\"~/absent\", \"~/closed\", \"~/present\"]}}");
    ok("mkdir ~/closed ~/present");
    const char *const commands[] = {"run", "dry"};
    for (size_t i = 0; i < COUNT(commands); i++) {
        autofree char *script = xasprintf(
            "LEFT_OUT=hunter1 PASSED=hunter2 scopeshelf %s . --preset mine --block ~/closed "
            "-e PASSED -e SET=hunter3 --verbose %s 2>said",
            commands[i], i == 0 ? "-- true" : "");
        assert_lacks(ok(script), "hunter");
        assert_lacks(ok("cat said"), "hunter");
        const char *line = ok("grep 'Not passed, because no preset and no -e names them:' said");
        assert_contains(line, "LEFT_OUT");
        assert_lacks(line, "PASSED");
        line = ok("grep 'Not granted, because they do not exist:' said");
        assert_contains(line, "~/absent");
        assert_lacks(line, "~/present");
        ok("grep 'Left out: cannot grant ~/closed (.*mine.*): it is blocked' said");
    }
}

TEST(a_refused_start_shows_the_steps_that_it_took)
{
    fails("scopeshelf run . ~/absent --verbose -- true 2>said", 125, "");
    assert_contains(ok(STEPS), "looked up the paths");
    assert_lacks(ok(STEPS), "made the rules");
    assert_contains(ok("tail -n 1 said"), "cannot grant ~/absent");
}

TEST(it_speaks_german)
{
    ok("LEFT_OUT=a scopeshelf run . --verbose --lang de -- true 2>said");
    assert_contains(ok(STEPS), "Regeln erstellt\n");
    assert_contains(ok("cat said"), "Nicht freigegeben, weil nicht vorhanden:");
    put("project/english", START_STEPS("") "Not passed\n");
    prints(STEPS " | grep -c .; ! grep -Ff english said", "9\n");
}

LINUX_TEST(it_ends_with_the_start)
{
    put("data/a", "content\n");
    Window *window = window_open("exec scopeshelf shell . --verbose");
    see(window, MARK);
    assert_contains(transcript(window), "the command starts");
    const size_t seen = strlen(transcript(window));
    ok("scopeshelf allow ~/data");
    enter(window, "cat ~/data/a");
    assert_contains(transcript(window) + seen, "content");
    assert_lacks(transcript(window) + seen, " ms (+");
    window_close(window);
}
