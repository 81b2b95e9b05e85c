/* What reaches a program inside: the options of an agent, variables, and the language. */
#include "tests/support/world.h"

#define IN_PATH "PATH=~/.local/bin:$PATH "
#define OURS "You run in a scopeshelf sandbox."

static void install_agent(void)
{
    put(".local/bin/claude",
        "#!/bin/sh\nfor a; do case $a in /*) echo \"[file $(cat \"$a\")]\";; *) echo \"[$a]\";; esac; done\n");
}

TEST(the_users_instructions_join_the_presets_in_every_spelling)
{
    install_agent();
    put("project/my notes", "\xef\xbb\xbfMine $x");
    const char *const cases[][2] = {
        {"--append-system-prompt 'Mine $x' -p", "[--append-system-prompt]\n[Mine $x\n\n" OURS},
        {"'--append-system-prompt=Mine $x' -p", "[--append-system-prompt]\n[Mine $x\n\n" OURS},
        {"--append-system-prompt-file 'my notes' -p",
         "[--append-system-prompt-file]\n[file Mine $x\n\n" OURS},
    };
    const char *const starts[] = {"-- claude", "--preset claude -- env claude"};
    for (size_t i = 0; i < COUNT(cases) * COUNT(starts); i++) {
        autofree char *script =
            xasprintf(IN_PATH "scopeshelf run . %s %s", starts[i % 2], cases[i / 2][0]);
        const char *output = ok(script);
        assert_contains(output, cases[i / 2][1]);
        assert_contains(output, "a refusal.]\n[-p]\n");
    }
    assert_contains(ok(IN_PATH "scopeshelf run . --preset claude -- env claude -- --settings x"),
                    "a refusal.]\n[--]\n[--settings]\n[x]\n");
}

TEST(the_users_settings_are_kept_but_cannot_switch_a_nested_sandbox_on)
{
    install_agent();
    assert_contains(ok(IN_PATH "scopeshelf run . -- claude --settings '{\"model\": \"m\"}'"),
                    "[--settings]\n[{\"model\":\"m\",\"sandbox\":{\"enabled\":false}}]\n");
    put("project/own.json", "{\"sandbox\": {\"enabled\": true, \"other\": 1}}");
    const char *output = ok(IN_PATH "scopeshelf run . -- claude --settings=own.json");
    assert_contains(output, "[--settings]\n[file {\"sandbox\":{\"other\":1,\"enabled\":false}}]\n");
    assert_contains(output, "overrides that part of your --settings");

    fails(IN_PATH "scopeshelf run . -- claude --settings absent", 125, "cannot read absent");
    fails(IN_PATH "scopeshelf run . -- claude --settings '{\"a\"'", 125, "--settings");
}

LINUX_TEST(a_refused_nested_bubblewrap_names_the_cure)
{
#define NESTED "bwrap --unshare-user --ro-bind / / true"
    refused(".", NESTED);
    fails("scopeshelf run . -- " NESTED, 1, "--enable nested-sandbox");
    assert_lacks(sh("scopeshelf run . --enable nested-sandbox -- " NESTED).output, "cannot make");
    assert_lacks(allowed(".", "bwrap --version"), "scopeshelf");
}

TEST(why_explains_a_variable_without_its_value)
{
#define WITH_URL "export DATABASE_URL=s3cret my_url=s3cret; scopeshelf "
    const struct {
        const char *script;
        int status;
        const char *output;
    } cases[] = {
        {WITH_URL "why DATABASE_URL .", 1, "Start with -e DATABASE_URL, or add it to"},
        {WITH_URL "why my_url .", 1, "$my_url: this variable is not passed"},
        {WITH_URL "run . -- scopeshelf why '$DATABASE_URL'", 1, "Start with -e DATABASE_URL"},
        {WITH_URL "why '${DATABASE_URL}' . -e DATABASE_URL", 0, "is passed on (command line)"},
        {WITH_URL "why OTHER . -e OTHER=s3cret --json", 0, "OTHER is given a value"},
        {WITH_URL "run . -e DATABASE_URL -- scopeshelf why DATABASE_URL", 0, "is in the sandbox"},
        {WITH_URL "why CLAUDE_CODE_X .", 1, "--preset claude"},
        {WITH_URL "why UNSET . -e UNSET", 1, "It is not set here either"},
        {WITH_URL "why LOCALHOST .", 0, "this host is reachable"},
        {WITH_URL "why db_host . --no-network", 1, "this host is blocked"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        const Result result = sh(cases[i].script);
        assert_contains(result.output, cases[i].output);
        assert_lacks(result.output, "s3cret");
        assert_int_equal(result.status, cases[i].status);
    }
}

TEST(the_language_of_a_start_holds_inside)
{
    assert_contains(ok("scopeshelf run . --lang de -- scopeshelf why ./file"), "Regel:");
    assert_contains(ok("LANG=de_DE.UTF-8 scopeshelf run . --lang en -- scopeshelf why ./file"),
                    "Rule:");
    assert_lacks(allowed(".", "env"), "SCOPESHELF_LANG");
}

TEST(an_agents_options_are_left_out_before_a_subcommand)
{
    put("bin/pi", "#!/bin/sh\necho \"$1\"\n");
    prints("PATH=~/bin:$PATH; for pi in pi ~/bin/pi; do for words in '' '-p a' 'install a'; do "
           "scopeshelf run . --preset pi -- $pi $words; done; done | uniq",
           "--append-system-prompt\ninstall\n--append-system-prompt\ninstall\n");
}
