/* Blocked files and patterns: tools survive them, and git never stages a cover. */
#include "base/list.h"
#include "tests/support/fixtures.h"
#include "tests/support/world.h"

#define LIST_SHOWN "grep -rl hush . 2>/dev/null | LC_ALL=C sort"

static void make_repository(void)
{
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n");
    ok("git init -q && git add . && git commit -qm first");
}

LINUX_TEST(a_blocked_file_can_be_copied_and_wakes_no_watcher)
{
    put("project/.env", "A=hush\n");
    put("project/watch.js",
        "const fs = require('fs');\n"
        "fs.watch('.env', () => { console.log('woken'); process.exit() });\n"
        "fs.watch('file', () => { console.log('quiet'); process.exit() });\n"
        "fs.writeFileSync('/dev/null', 'x'); fs.appendFileSync('file', 'x');\n");
    assert_string_equal(allowed(". --block .env",
                                "node watch.js && cp -r . /tmp/copy && . ./.env && echo \"[$A]\""),
                        "quiet\n[]\n");
}

LINUX_TEST(an_untracked_cover_is_never_staged)
{
    make_repository();
    put("project/my [1]/.env", "hush\n");
    put(".config/git/ignore", "*.log");
    put("project/a.log", "");
    assert_string_equal(
        allowed(". --block 'my [1]/.env'",
                "touch new && git add -A && ! git add -f my*/.env 2>/dev/null && git status -s"),
        "A  new\n");
    prints("git ls-files", "file\nnew\n");
}

LINUX_TEST(a_tracked_file_looks_unchanged_and_the_start_says_that_it_is_tracked)
{
    put("project/.env", "A=hush\n");
    put("project/keys/deep/id", "hush\n");
    put("project/keys/load", "#!/bin/sh\necho hush\n");
    ok("ln -s deep/id keys/link");
    make_repository();
    ok("echo B=hush >>.env");
    const char *starts[] = {". --block .env --block keys",
                            ". --block-pattern .env --block-pattern keys/"};
    for (size_t i = 0; i < COUNT(starts); i++) {
        const char *said = allowed(
            starts[i],
            "git reset -q --hard && git status -s && echo a >>file && git stash -qu && git stash pop -q && "
            "git add -A && git commit -qam more && git checkout -q . && git diff --stat HEAD && ! grep -rs hush .env keys");
        assert_string_equal(
            said,
            "scopeshelf: Blocked, but git tracks it, so its history still shows it: ~/project/.env\n"
            "scopeshelf: Blocked, but git tracks it, so its history still shows it: ~/project/keys\n");
        prints("git show --format= --name-status; git status -s; cat .env",
               "M\tfile\n M .env\nA=hush\nB=hush\n");
    }
}

TEST(patterns_block_what_git_would_ignore)
{
    const char *const names[] = {".env",         ".env.example",   "a/.env.local",
                                 "a/b/key.pem",  "key.pem",        "a/b/c/Büro 1.key",
                                 "config/x.yml", "a/config/x.yml", "config/deep/y.yml",
                                 "secrets/a",    "a/secrets",      "#x",
                                 "!y",           "b/q[1]"};
    const char *const cases[] = {
        ".env* !.env.example", "/*.pem",   "*.pem !a/**/*.pem", "config/*.yml",
        "**/config/**",        "secrets/", "a/**/*.[kp]e[!x]",  "secrets !/secrets/a",
        "\\!y \\#x q\\[1]",    "a/* !a/b", "B*ro?1.key"};
    for (size_t i = 0; i < COUNT(names); i++) {
        autofree char *path = xasprintf("project/%s", names[i]);
        put(path, "hush\n");
    }
    ok("git init -q --bare ~/oracle");
    for (size_t i = 0; i < COUNT(cases); i++) {
        autolist patterns = list_split(cases[i], " ");
        autofree char *lines = list_join(&patterns, "\n");
        autofree char *flags = list_join(&patterns, "' --block-pattern '");
        autofree char *script =
            xasprintf("scopeshelf run . --block-pattern '%s' -- sh -c '" LIST_SHOWN "'", flags);
        put("oracle/info/exclude", lines);
        autofree char *expected = xstrdup(ok(
            "git --git-dir ~/oracle --work-tree . ls-files -oz --exclude-standard | tr '\\0' '\\n' | grep -vx file | sed 's,^,./,' | LC_ALL=C sort"));
        prints(script, expected);
    }
}

TEST(dependencies_are_searched_only_if_a_pattern_names_them)
{
    put("project/node_modules/a/ca.pem", "hush\n");
    allowed(". --block-pattern '*.pem'", "grep hush node_modules/a/ca.pem");
    refused(". --block-pattern 'node_modules/**/*.pem'", "grep hush node_modules/a/ca.pem");
}

TEST(a_sandbox_cannot_hide_a_match_from_the_next_start)
{
    put("project/conf/a.pem", "hush\n");
    refused(". --block-pattern '*.pem'", "mv conf node_modules && mv node_modules conf");
    at_end("chmod 700 conf");
    allowed(". --block-pattern '*.pem'", "chmod 0 conf; ln -s /usr x.pem");
    assert_lacks(
        sh("scopeshelf run . --block-pattern '*.pem' -- sh -c 'chmod 700 conf; cat conf/a.pem'")
            .output,
        "hush");
    ok("chmod 700 conf");
    allowed(". --block-pattern '*.pem'", "ls /usr/bin/env");
}

TEST(no_exception_crosses_into_or_out_of_the_project_file)
{
    put("project/a.pem", "hush\n");
    put("project/a.key", "hush\n");
    put("project/.scopeshelf", "{\"grants\": {\"blockedPatterns\": [\"!a.pem\", \"*.key\"]}}");
    put(".config/scopeshelf/settings.json", "{\"grants\": {\"blockedPatterns\": [\"*.pem\"]}}");
    ok("scopeshelf trust");
    refused(". --block-pattern '!a.key'", "grep hush a.pem a.key");
    allowed(". --block-pattern '!a.pem'", "grep hush a.pem");
    fails("scopeshelf why ./a.pem .", 1, "matches the blocked pattern *.pem");
    assert_contains(allowed(".", "scopeshelf why ./new.key"), "Once it exists, it is blocked");
}

LINUX_TEST(later_matches_are_covered_and_never_staged)
{
    make_repository();
    start_sandbox(". --block-pattern '*.pem' --block-pattern '!public.pem'");
    ok("mkdir -p a/b ~/new/deep && echo hush | tee a/b/one.pem public.pem ~/new/deep/two.pem && mv ~/new .");
    eventually_within("test \"$(" LIST_SHOWN ")\" = ./public.pem");
    ok("echo hush >~/again && mv ~/again a/b/one.pem && echo hush >new/deep/three.pem");
    eventually_within("test \"$(" LIST_SHOWN ")\" = ./public.pem");
    assert_string_equal(within("git add -A && git status -s \"*.pem\""), "A  public.pem\n");
    fails_within("mv a node_modules", "busy");
    stop_sandbox();
    ok("grep 'one.pem matches \\*.pem, and is blocked' $ROOT/said");
}

TEST(too_many_matches_and_bad_patterns_refuse_the_start)
{
    ok("mkdir many && cd many && seq -f %g.pem 4097 | xargs touch");
    fails("scopeshelf run . --block-pattern '*.pem' -- true", 125, "more than 4096 paths");
    allowed(". --block-pattern '*.pem' --block-pattern many/", "true");
    fails("scopeshelf run . --block-pattern '~/a' -- true", 125, "only in the workspace");
    fails("scopeshelf run . --block-pattern '!' -- true", 125, "write one pattern");
}

LINUX_TEST(too_many_later_matches_end_the_sandbox)
{
    fails(
        "scopeshelf run . --block-pattern '*.pem' -- sh -c 'mkdir node_modules && cd node_modules && seq -f %g.pem 4097 | xargs touch && mv ../node_modules ../many && sleep 30'",
        125, "more than 4096 paths");
}

LINUX_TEST(a_cover_is_not_staged_through_the_repositorys_own_filter_or_as_cleaned_settings)
{
    put("project/.env", "A=hush\n");
    put("project/npmrc", "# mine\nfund=false\n");
    put("project/.gitattributes", ".env filter=crypt\n");
    ok("ln -s project/npmrc ~/.npmrc");
    make_repository();
    allowed(". --block .env", "git add -A");
    prints("git status -s", "");
}

LINUX_TEST(links_neither_hide_a_match_nor_block_other_files)
{
    put("project/deploy/db.key", "hush\n");
    put("project/plain", "hush\n");
    ok("ln -s deploy config && ln -s /bin/sh a.pem");
    refused(". --block-pattern 'config/*.key' --block-pattern '*.pem'", "grep hush config/db.key");
    start_sandbox(". --block-pattern '*.pem'");
    ok("ln -s plain later.pem");
    eventually_within("! grep hush plain");
    fails_within("rm later.pem", "busy");
}
