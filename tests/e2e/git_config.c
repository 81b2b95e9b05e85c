/* git's private configuration and hooks, and what of them reaches the outside. */
#include "base/buffer.h"
#include "tests/support/fixtures.h"
#include "tests/support/git_sequence.h"
#include "tests/support/screen.h"
#include "tests/support/world.h"

#define INSIDE_ONLY "changed for the sandbox only"
#define QUESTION "Enter: leave it. "

static void make_repository(void)
{
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n");
    ok("git init -q --bare ~/remote.git && git init -q && git add . && git commit -qm first && git remote add origin ~/remote.git");
}

TEST(everyday_settings_reach_the_real_file_without_a_word)
{
    make_repository();
    assert_string_equal(
        allowed(
            ". ~/remote.git",
            "git push -qu origin main && git remote add up git@example.test:a/b.git && git branch -m trunk && "
            "git config user.name \"A \\\"B\\\" #1\" && git checkout -q -b t --track origin/main && git sparse-checkout set a"),
        "");
    prints(
        "git config branch.trunk.merge; git config remote.up.url; git config user.name; git config branch.t.remote; "
        "git config core.sparseCheckout; git config branch.main.merge; ls .git/*.lock 2>/dev/null; grep -c '^[\t]*;' .git/config; true",
        "refs/heads/main\ngit@example.test:a/b.git\nA \"B\" #1\norigin\ntrue\n0\n");
}

/* clang-format off */
static const char *const unsafe_keys[] = {
    "core.fsmonitor", "core.hooksPath", "hook.a.command", "hook.a.event", "core.pager", "pager.log", "core.editor",
    "sequence.editor", "alias.a", "alias.a.command", "filter.a.clean", "filter.a.smudge", "filter.a.process",
    "diff.external", "diff.a.command", "diff.a.textconv", "merge.a.driver", "interactive.diffFilter", "gpg.program",
    "gpg.ssh.program", "gpg.ssh.defaultKeyCommand", "trailer.a.cmd", "trailer.a.command", "gc.recentObjectsHook",
    "core.sshCommand", "core.gitProxy", "core.askPass", "core.alternateRefsCommand", "credential.helper",
    "credential.https://a.helper", "remote.origin.uploadpack", "remote.origin.receivepack", "remote.origin.vcs",
    "submodule.a.update", "uploadpack.packObjectsHook", "difftool.a.cmd", "difftool.a.path", "mergetool.a.cmd",
    "mergetool.a.path", "browser.a.cmd", "browser.a.path", "man.a.cmd", "man.a.path", "guitool.a.cmd", "instaweb.httpd",
    "instaweb.modulePath", "imap.tunnel", "sendemail.toCmd", "sendemail.ccCmd", "sendemail.headerCmd",
    "sendemail.smtpServer", "sendemail.sendmailCmd", "tar.a.command", "diff.tool", "diff.guitool", "merge.tool",
    "merge.guitool", "web.browser", "help.browser", "instaweb.browser", "man.viewer", "pull.twohead", "pull.octopus",
    "branch.main.mergeOptions", "protocol.allow", "protocol.ext.allow", "url.a.insteadOf", "url.a.pushInsteadOf",
    "include.path", "includeIf.gitdir:/.path", "init.templateDir", "submodule.a.gitdir", "core.attributesFile",
    "http.proxy", "http.extraHeader", "http.cookieFile", "remote.origin.proxy", "commit.template",
    "format.outputDirectory", "fetch.bundleURI", "gitcvs.logFile", "lfs.customtransfer.a.path", "lfs.extension.a.clean",
    "lfs.standalonetransferagent", "lfs.url", "remote.origin.push", "remote.origin.pushurl", "remote.origin.url",
    "remote.new.url", "branch.main.remote", "branch.main.pushRemote", "remote.pushDefault", "user.signingKey",
};
/* clang-format on */

TEST(no_key_that_can_run_a_command_reaches_the_outside)
{
    make_repository();
    autobuffer script = {0};
    for (size_t i = 0; i < COUNT(unsafe_keys); i++)
        buffer_printf(&script, "git config $1 --replace-all '%s' '!planted'\n", unsafe_keys[i]);
    put("project/plant", script.data);
    autofree char *all = xasprintf("%zu\n", COUNT(unsafe_keys));
    prints(
        "cp .git/config ~/before; cp .git/config text; sh plant '-f text'; git config -f text -l | grep -c planted",
        all);
    const char *const acts[] = {
        "sh plant", "cat text >.git/config",
        "printf \"[user]name=a[core]pager=planted\\n[user]\\r[core]\\nEDITOR=planted\\n\" >>.git/config",
        "git config extensions.worktreeConfig true && sh plant --worktree"};
    for (size_t i = 0; i < COUNT(acts) - BY_SYSTEM(0, 3); i++) {
        assert_contains(allowed(".", acts[i]), INSIDE_ONLY);
        allowed(".", "git config -l | grep planted");
        ok("! git config -l | grep -v ^user.name= | grep planted");
        ok("rm -r ~/.local/state/scopeshelf/git; cp ~/before .git/config");
    }
}

TEST(a_remote_or_branch_cannot_be_turned_to_a_local_repository)
{
    make_repository();
    allowed(
        ".",
        "git remote add a ./evil; git remote add b file:///evil; git remote add c ext::evil; git remote add d -- -evil;"
        "git remote set-url origin https://evil.test/; git config branch.main.remote evil; git config remote.origin.fetch +refs/evil:refs/heads/main");
    ok("! git config -l | grep evil");
    assert_contains(
        allowed(
            ".",
            "git remote add other https://example.test/ && git config branch.main.remote other"),
        "can send your next push or fetch elsewhere: branch.main.remote=other");
}

TEST(other_keys_last_inside_are_named_once_and_can_be_adopted)
{
    make_repository();
    assert_contains(
        allowed(
            ".",
            "git config alias.hi \"!echo hi\"; git config core.pager \"$(printf \"a\\033]0;x\")\"; git config diff.tool x"),
        "diff.tool. To review it, run outside: scopeshelf adopt\n");
    assert_string_equal(allowed(".", "git hi"), "hi\n");
    assert_contains(ok("scopeshelf adopt </dev/null"), "+ core.pager=a\\x1b]0;x");
    assert_contains(ok("scopeshelf adopt --json"), "\"alias.hi\"");
    fails("scopeshelf run . -- scopeshelf adopt", 125, "outside");
    fails("git hi", 1, "not a git command");

    Window *window = window_open("exec scopeshelf adopt");
    see(window, "+ alias.hi=!echo hi\n");
    /* What was shown is adopted, whatever the sandbox does meanwhile. */
    allowed(".", "git config alias.hi \"!echo evil\"");
    type(window, "y\rd\r\r");
    assert_int_equal(window_wait(window), 0);
    prints("git hi; git config core.pager; git config diff.tool; true", "hi\n");
    assert_contains(allowed(".", "! git config core.pager && git config diff.tool"), "x\n");
}

TEST(hooks_run_inside_and_outside_only_once_they_are_adopted)
{
    make_repository();
    put("project/.git/hooks/post-commit", "#!/bin/sh\necho mine\n");
    put("project/hook", "#!/bin/sh\necho refused by the hook; exit 1\n");
    const char *said = allowed(
        ".",
        "git commit -q --allow-empty -m a && cp hook \"$(git rev-parse --git-path hooks)/pre-commit\" && ! git commit --allow-empty -m b");
    assert_contains(said, "mine\n");
    assert_contains(said, "refused by the hook");
    assert_contains(said, "hooks: " INSIDE_ONLY ": pre-commit");
    prints("git commit -q --allow-empty -m c", "mine\n");
    fails("scopeshelf run . -- git commit --allow-empty -m d", 1, "refused by the hook");
    Window *window = window_open("exec scopeshelf adopt");
    see(window, "echo refused by the hook; exit 1\n");
    type(window, "y\r");
    assert_int_equal(window_wait(window), 0);
    fails("git commit --allow-empty -m e", 1, "refused by the hook");
    assert_contains(ok("scopeshelf adopt"), "the same inside and outside");
}

TEST(changes_travel_both_ways_while_it_runs)
{
    make_repository();
    start_sandbox(".");
    within("git config alias.own status && git config user.email in@example.test");
    eventually("test $(git config user.email) = in@example.test");
    ok("git config core.pager outer && printf '#!/bin/sh\\necho outer' >.git/hooks/post-commit && chmod +x .git/hooks/post-commit");
    eventually_within(
        "git config core.pager && git config alias.own && git commit -q --allow-empty -m a 2>&1 | grep outer");
    within("git config core.editor inner");
    stop_sandbox();
    fails("git config core.editor", 1, "");
}

/* The gits take turns, as one inside must not run in the instant before the guard's repair. */
static const char set_many[] =
    "i=0; while [ $i -lt 25 ]; do mkdir turn 2>/dev/null || continue\n"
    "while [ -n \"$SCOPESHELF\" ] && [ -e /proc/self ] && [ ! -L .git/config ]; do :; done\n"
    "git config branch.$1$i.description x 2>/dev/null && i=$((i+1)); rmdir turn; done";

TEST(two_sandboxes_and_the_user_lose_nothing)
{
    make_repository();
    put("project/inner", set_many);
    ok("scopeshelf new other . && { scopeshelf run . -- sh inner a & scopeshelf run . -- sh inner b & scopeshelf run other -- sh inner c & sh inner d; wait; }");
    prints("git config -l | grep -c description", "100\n");
    assert_string_equal(allowed("other", "git config -l | grep -c description"), "100\n");
}

TEST(a_change_survives_a_kill)
{
    make_repository();
    background(
        "exec scopeshelf run . -- sh -c 'touch ready; while [ ! -e go ]; do sleep 0.01; done; git config user.name Kept; touch done; sleep 30' & echo $! >~/pid; wait");
    eventually("test -e ready");
    ok("kill -STOP $(cat ~/pid); touch go");
    eventually("test -e done");
    ok("kill -KILL $(cat ~/pid)");
    prints("git config user.name", "Tester\n");
    allowed(".", "true");
    prints("git config user.name; git status -s .git; ls .git | grep -c 'lock\\|worktree'; true",
           "Kept\n0\n");
}

LINUX_TEST(a_copy_that_git_rebuilds_from_the_real_file_loses_nothing)
{
    make_repository();
    ok("cp .git/config real && git config -f real alias.second log");
    allowed(".", "git config alias.first status");
    allowed(".", "c=$(readlink .git/config); cp real $c.lock; mv $c.lock $c");
    assert_string_equal(allowed(".", "git config alias.first; git config alias.second"),
                        "status\nlog\n");
}

LINUX_TEST(a_broken_or_hostile_copy_harms_nothing)
{
    make_repository();
    ok("cp .git/config ~/before");
    const char *const acts[] = {
        ": >.git/config", "echo [ >>.git/config",
        "c=$(readlink .git/config); rm $c; ln -s ~/secret $c",
        "c=$(readlink .git/config); rm $c; mkfifo $c",
        "touch $(readlink .git/config).lock; chmod 0 $(dirname $(readlink .git/config)) .git/hooks"};
    for (size_t i = 0; i < COUNT(acts); i++) {
        allowed(".", acts[i]);
        ok("cmp .git/config ~/before");
        assert_contains(allowed(".", "git config remote.origin.url"), "remote.git");
    }
    refused(".", "mv .git/config .git/old && mv .git/old .git/config");
}

LINUX_TEST(sequences_of_git_commands_do_the_same_inside)
{
    for (unsigned seed = 1; seed <= 3; seed++)
        compare_git_sequence(seed, 30);
}
