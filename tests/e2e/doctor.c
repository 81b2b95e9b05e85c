/* `doctor` with the user's own programs, and its report. */
#include "tests/support/world.h"

LINUX_TEST(it_runs_the_shell_git_and_agents_and_lists_what_they_were_denied)
{
    put("notes/plan", "");
    put(".bashrc", "cat ~/notes/plan\n");
    put("../../bin/codex", "#!/bin/sh\necho cannot load; cat ~/.ssh/id; exit 3\n");
    const char *said = ok("scopeshelf doctor");
    assert_contains(said,
                    "yes     bash runs in a sandbox\n        cat may not read ~/notes/plan\n");
    assert_contains(said, "yes     git runs in a sandbox\n");
    assert_contains(said, "NO      codex runs in a sandbox\n        > cannot load\n");
    assert_contains(said, "> exit 3\n        cat may not read ~/.ssh/id\n");
    assert_contains(ok("scopeshelf doctor --json"), "cat may not read ~/notes/plan");
    prints("ls ~/.cache", "scopeshelf\n");
}

TEST(an_agent_that_a_sandbox_has_planted_is_not_run)
{
    put("project/bin/codex", "#!/bin/sh\n");
    assert_contains(ok("PATH=$PWD/bin:$PATH scopeshelf doctor"), "codex runs");
    allowed(".", "true");
    assert_lacks(ok("PATH=$PWD/bin:$PATH scopeshelf doctor"), "codex runs");
}

TEST(the_report_has_the_facts_but_no_secret_and_no_home)
{
    put(BASH_STARTUP_FILE, "printf printed-by-profile; exec false\n");
    put_launcher("work", "{\"network\": {\"allow\": [\"https://me:in-a-url@a.test/\"]}}");
    ok("export MY_TOKEN=in-a-variable HTTPS_PROXY=socks5://me:for-the-proxy@proxy.test PATH=$PATH:~/in-a-variable; "
       "scopeshelf doctor | grep printed-by-profile && "
       "scopeshelf doctor --report >report && scopeshelf doctor --report --json >report.json");
    ok("python3 -m json.tool report.json");
    ok("! grep -e \"$HOME\" -e printed-by -e in-a-url -e in-a-variable -e for-the-proxy report report.json");
    const char *report = ok("cat report");
    const char *const parts[] = {"version=0.",
                                 "\nkernel=",
                                 "\nrelease=",
                                 ":~/(removed)\n",
                                 "bash runs in a sandbox\n        > exit 1\n",
                                 "the kernel enforces the rules",
                                 BY_SYSTEM("backend=bubblewrap 0.", "administrator=")};
    for (size_t i = 0; i < COUNT(parts); i++)
        assert_contains(report, parts[i]);
}
