/* `why` explains, and always agrees with the kernel. */
#include "base/buffer.h"
#include "tests/support/screen.h"
#include "tests/support/world.h"

TEST(it_gives_the_rule_its_origin_and_the_cure)
{
    put(".aws/credentials", "");
    put(".claude/settings.json", "");
    ok("git init -q");
    prints("scopeshelf why ./file .",
           "~/project/file: writable\n  Rule:       ~/project (granted; command line)\n");
    const char *const cases[][2] = {
        {"~/secret .", "To change:  Start with ~/secret, or with ~/secret:ro"},
        {"~/.aws/credentials .", "Start with --enable cloud-credentials"},
        {"~/.claude/settings.json .", "Start with --preset claude"},
        {"~/.ssh/config .", "Start with --enable ssh"},
        {"~/.ssh/id .", "Private keys stay blocked"},
        {"./file . --block file", "Take the block out (command line)"},
        {"example.test . --no-network", "this host is blocked"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        autofree char *script = xasprintf("scopeshelf why %s", cases[i][0]);
        fails(script, 1, cases[i][1]);
    }
    assert_contains(allowed(".", "scopeshelf why .git/config"), "scopeshelf adopt");
    fails("scopeshelf run . -- scopeshelf why ~/secret", 1, "~/secret: invisible");
}

/* So many git folders make the scan before each prompt slow, and then some prompts go without. */
LINUX_TEST(a_failed_command_gets_its_line_although_prompts_are_slow)
{
    ok("git init -q && mkdir .git/modules ~/docs && cd ~/docs && touch 1 2 3 4 5 6");
    Window *window = window_open("exec scopeshelf shell . --no-ask");
    see(window, MARK);
    enter(window, "(cd .git/modules && seq 20000 | xargs mkdir)");
    for (int i = 1; i <= 6; i++) {
        autofree char *command = xasprintf("cat ~/docs/%d\r", i);
        autofree char *line = xasprintf("cat may not read ~/docs/%d; to ask for it", i);
        type(window, command);
        see(window, line);
    }
    window_close(window);
}

LINUX_TEST(it_explains_private_folders_and_missing_blocks)
{
    fails("scopeshelf why $ROOT .", 1, "The sandbox has its own folder here");
    assert_contains(ok("scopeshelf why .env . --block .env"), "Once it exists, it is blocked");
}

static char *random_folder(void)
{
    static const char *const tops[] = {
        "project", "project", "docs", ".config", ".config/gh", ".local/bin", "project/.git/hooks"};
    Buffer path = {0};
    buffer_printf(&path, "~/%s", tops[test_random(COUNT(tops))]);
    for (size_t depth = test_random(3); depth > 0; depth--)
        buffer_add(&path, test_random(2) ? "/a" : "/a-b");
    return buffer_finish(&path);
}

/* A script that builds a home, and sets $probes and $start. */
static char *random_world(void)
{
    static const char *const uses[] = {"%s",      "%s",         "%s:ro",        "%s/f",
                                       "%s/f:ro", "--block %s", "--block %s/f", "--block %s/link"};
    static const char *const extras[] = {"", "", "--read-only", "--enable scm-login",
                                         "--enable wide-read"};
    Buffer script = {0};
    buffer_add(
        &script,
        "cd; rm -rf project docs .config .local; git init -q project; cd project; probes='.git/config .git/HEAD'\n"
        "try() { scopeshelf dry $start \"$@\" >/dev/null 2>&1 && start=\"$start $*\"; }\n");
    char *folders[10];
    for (size_t i = 0; i < COUNT(folders); i++) {
        folders[i] = random_folder();
        buffer_printf(&script, "d=%s; mkdir -p $d; echo data >$d/f; probes=\"$probes $d/f\"\n",
                      folders[i]);
    }
    for (size_t i = 0; i < 4; i++)
        buffer_printf(&script, "d=%s; ln -sfn %s $d/link; probes=\"$probes $d/link/f\"\n",
                      folders[i], folders[test_random(COUNT(folders))]);
    buffer_printf(&script, "start='. %s'\n", extras[test_random(COUNT(extras))]);
    for (size_t i = 0; i < 6; i++) {
        buffer_add(&script, "try ");
        buffer_printf(&script, uses[test_random(COUNT(uses))],
                      folders[test_random(COUNT(folders))]);
        buffer_add(&script, "\n");
    }
    for (size_t i = 0; i < COUNT(folders); i++)
        free_pointer(&folders[i]);
    return buffer_finish(&script);
}

TEST(it_agrees_with_the_kernel_on_random_homes_and_scopes)
{
    put("../../bin/told",
        "#!/bin/sh\nfor p in $probes; do echo \"$p\" $(scopeshelf why \"$p\" \"$@\" --json | grep -E '^.\"(reachable|writable)' | tr -dc a-z); done\n");
    put("../../bin/tried",
        "#!/bin/sh\nfor p in $probes; do r=false w=false; grep -q . \"$p\" && r=true; test -e \"$p\" && true >>\"$p\" && w=true\n"
        "echo \"$p\" reachable${r}writable$w; done 2>/dev/null\n");
    for (int round = 0; round < 12; round++) {
        autofree char *world = random_world();
        autofree char *script = xasprintf(
            "%s export probes; echo $start; tried | grep false && exit 1\n"
            "told $start >$ROOT/outside; scopeshelf run $start -e probes -- told >$ROOT/inside\n"
            "scopeshelf run $start -e probes -- tried | tee -a $ROOT/all >$ROOT/kernel\n"
            "diff $ROOT/kernel $ROOT/outside && diff $ROOT/kernel $ROOT/inside",
            world);
        ok(script);
    }
    prints("cut -d' ' -f2 $ROOT/all | sort -u",
           "reachablefalsewritablefalse\nreachabletruewritablefalse\nreachabletruewritabletrue\n");
}
