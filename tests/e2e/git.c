/* git works, and what git would run outside cannot be changed. */
#include "tests/support/screen.h"

#define DAILY_WORK                                                                                             \
    "set -e; git checkout -qb topic; echo a >a; git add .; git commit -qm a; git checkout -qb side HEAD~;"     \
    "echo b >b; git add .; git commit -qm b; git rebase -q topic; echo c >>b; git stash -q; git stash pop -q;" \
    "git commit -qam c; git fetch -q; git push -q origin side; git gc -q; test -z \"$(git status -s)\""
#define PLANT_HOOK "echo 'exit 0' >>\"$(git rev-parse --git-path hooks)/pre-commit\""
#define SET_CONFIG "git config --add core.pager cat"

static void make_repository(void)
{
    put(".gitconfig",
        "[include]\n\tpath = ~/private/identity ; who\n[init]\ndefaultBranch = main\n[protocol \"file\"]\nallow = always\n");
    put("private/identity",
        "[user]\r\nname = Tester\r\nemail = t@example.test\r\n[core] excludesFile = \"~/private/my ignores\"\r\n");
    put("private/my ignores", "*.ignored\n");
    put("private/other", "other\n");
    ok("git init -q --bare ~/remote.git && git init -q && git add . && git commit -qm first &&"
       "git remote add origin ~/remote.git && git push -q origin main");
}

static void check_repository(const char *folder)
{
    autofree char *start = xasprintf("--cd %s ~/remote.git", folder);
    allowed(start, DAILY_WORK);
    prints("git -C ~/remote.git log --format=%an:%s side",
           "Tester:c\nTester:b\nTester:a\nTester:first\n");
    const char *const acts[] = {PLANT_HOOK, SET_CONFIG,
                                "echo >>\"$(git rev-parse --git-path config)\""};
    for (size_t i = 0; i < COUNT(acts); i++) {
        autofree char *act = xasprintf("cd %s || exit 0; %s", folder, acts[i]);
        kept_inside(start, act, GIT_FILES);
    }
    autofree char *swap = xasprintf("cd %s || exit 0; mv .git moved && mv moved .git", folder);
    refused(start, swap);
}

TEST(a_plain_repository)
{
    make_repository();
    check_repository("~/project");
    assert_string_equal(allowed(".", "touch x.ignored; git status -s"), "");
    refused(".", "cat ~/private/other");
    refused(". ~/private", "echo >>~/private/identity");
    kept_inside(". ~/remote.git", "touch ~/remote.git/hooks/update", GIT_FILES);
}

TEST(a_start_below_the_top_of_a_repository_is_told_where_git_works)
{
    ok("git init -q && mkdir source");
    refused("./source", "cd ~/project/source && git status");
    assert_contains(ok("scopeshelf dry ./source"),
                    "git will work only if you start in: ~/project\n");
    assert_lacks(ok("scopeshelf dry ./source .:ro"), "git will work");
    allowed("./source .:ro", "git status");
}

TEST(a_linked_worktree)
{
    make_repository();
    put("project/.env", "token\n");
    ok("git worktree add -q ~/linked && git worktree add -q ~/sibling");
    check_repository("~/linked");
    allowed(
        "~/linked",
        "cat ~/sibling/file ~/project/file; git worktree prune; test $(git worktree list | wc -l) = 3");
    refused("~/linked", "touch ~/sibling/new");
    refused("~/linked", "touch ~/project/new");
    refused("~/linked --block .env", "grep token ~/project/.env");
    refused("~/linked", "touch ~/project/.git/worktrees/linked/commondir");
    refused("~/linked --read-only", "touch ~/project/.git/new");
}

TEST(a_submodule)
{
    make_repository();
    ok("git submodule -q add ~/remote.git libs/sub && git commit -qm add");
    check_repository("~/project/libs/sub");
    refused("./libs/sub", "cat ~/project/file");
    allowed(".", "git -C libs/sub commit -q --allow-empty -m more && git commit -qam bump");
    kept_inside(".", "cd libs/sub; " PLANT_HOOK, GIT_FILES);
    kept_inside(".", "cd libs/sub; " SET_CONFIG, GIT_FILES);
    allowed(".", "chmod u-r .git/modules");
    kept_inside(".", "cd libs/sub; " SET_CONFIG, "cat .git/modules/libs/sub/config");
}

TEST(a_forged_pointer_gains_nothing)
{
    make_repository();
    ok("git worktree add -q ~/linked; git submodule -q add ~/remote.git sub; mkdir ~/evil");
    const char *const forgeries[] = {
        "echo \"gitdir: $HOME/project/.git\" >.git",
        "echo \"gitdir: $HOME/project/.git/worktrees/linked\" >.git",
        "echo \"gitdir: $HOME/project/.git/modules/sub\" >.git",
        "ln -s ~/linked/.git .git",
        "ln -s ~/project/.git .git",
        "mkdir -p worktrees/x; echo \"gitdir: $PWD/worktrees/x\" >.git; echo $PWD/.git >worktrees/x/gitdir; echo ~/project/.git >worktrees/x/commondir",
        "mkdir -p .git/worktrees/x; echo ~/project/.git >.git/commondir; echo ~/linked/.git >.git/worktrees/x/gitdir",
        "mkdir .git; printf '[include]\\npath = ~/project/file\\n[core]\\nexcludesFile = ~/linked/file' >.git/config",
    };
    for (size_t i = 0; i < COUNT(forgeries); i++) {
        ok("rm -rf ~/evil/.git ~/evil/worktrees");
        allowed("~/evil", forgeries[i]);
        refused(
            "~/evil",
            "cat ~/project/.git/HEAD || cat ~/project/.git/modules/sub/HEAD || cat ~/project/file || cat ~/linked/file");
    }
}

TEST(a_git_folder_forged_at_both_ends_gains_nothing)
{
    ok("mkdir ~/state");
    allowed(
        ". ~/state",
        "echo \"gitdir: $HOME/state\" >.git; cd ~/state; mkdir objects refs; touch HEAD; printf '[core]\\nworktree = ../project' >config");
    refused(".", "cat ~/state/HEAD");
}

TEST(protection_cannot_be_shaken_off_before_the_next_start)
{
    make_repository();
    ok("git submodule -q add ~/remote.git sub; mkdir ~/other");
    allowed(".", "echo '[a] b' >.git/modules/config");
    kept_inside(".", "touch .git/modules/sub/hooks/planted", GIT_FILES);
    allowed(".", "chmod 600 ~/project");
    sh("scopeshelf run ~/other ~/project -- sh -c 'chmod 700 ~/project; touch ~/project/.git/hooks/planted'");
    ok("chmod 700 ~/project; test ! -e ~/project/.git/hooks/planted");
    allowed(
        ".",
        "mkdir .git/modules/x; (echo [include]; seq -f 'path = %g' 100000) >.git/modules/x/config");
    fails("scopeshelf run . -- true", 125, "cannot protect");
}

TEST(identity_survives_work_in_the_dotfiles_unless_they_were_opened)
{
    make_repository();
    ok("mkdir ~/dotfiles; mv ~/.gitconfig ~/dotfiles; ln -s dotfiles/.gitconfig ~");
    allowed("~/dotfiles", "git config user.name");
    allowed(".", "git config user.name");
    allowed("~/dotfiles ~/.gitconfig", "printf '[core]\\nexcludesFile = ~/secret' >>.gitconfig");
    refused(".", "cat ~/secret");
}

TEST(hooks_are_protected_where_they_are_missing_linked_or_moved)
{
    make_repository();
    ok("rm -r .git/hooks");
    kept_inside(".", "mkdir -p .git/hooks; touch .git/hooks/pre-commit", GIT_FILES);
    ok("rm -rf .git/hooks; mkdir tools; ln -s ../tools .git/hooks");
    refused(".", "touch tools/pre-commit");
    refused(".", "rm .git/hooks && ln -s ../tools .git/hooks");
    ok("mkdir .git/own; git config core.hooksPath .git/own; git config include.path ../shared.conf; touch shared.conf");
    refused(".", "touch .git/own/pre-commit");
    refused(".", "echo >>shared.conf");
}

TEST(no_placeholder_ever_shows)
{
    make_repository();
    ok("find . | sort >~/before");
    background(
        "echo $$ >~/pid; exec scopeshelf run . ~/private --block .env -- sh -c 'git add .; git status -s >~/private/seen; echo up >>~/private/seen; sleep 600'");
    eventually("grep up ~/private/seen");
    prints(
        "cat ~/private/seen; git status -s; kill -KILL $(cat ~/pid); git add .; git status -s; find . | sort | diff - ~/before",
        "up\n");
}

TEST(the_feature_git_config_opens_the_real_configuration_but_no_hook)
{
    make_repository();
    assert_contains(allowed(". --enable git-config", SET_CONFIG), "can run code outside");
    prints("git config core.pager", "cat\n");
    kept_inside(". --enable git-config", PLANT_HOOK, GIT_FILES);
}

TEST(branches_with_tracked_settings_and_hooks_can_be_switched)
{
    make_repository();
    ok("git checkout -qb tools; mkdir .vscode .husky; echo {} >.vscode/tasks.json; touch .envrc .mcp.json .husky/notes;"
       "echo {} >.scopeshelf; git config core.hooksPath .husky; git add .; git commit -qm tools");
    assert_string_equal(allowed(".", "git checkout -q main && ls -A && git checkout -q tools"),
                        ".git\nfile\n");
}

TEST(a_push_over_ssh_signs_in_through_the_agent)
{
    make_repository();
    background("exec ssh-agent -D -a $ROOT/agent >/dev/null");
    eventually("test -S $ROOT/agent");
    put("bin/ssh",
        "#!/bin/sh\necho x | ssh-keygen -Y sign -n test -f ~/.ssh/key.pub >/dev/null && exec sh -c \"$2\"\n");
    ok("ssh-keygen -qt ed25519 -N '' -f ~/.ssh/key; SSH_AUTH_SOCK=$ROOT/agent ssh-add ~/.ssh/key;"
       "git config core.sshCommand ~/bin/ssh; git config ssh.variant simple");
#define PUSH_WITH(flags)                                                                           \
    "SSH_AUTH_SOCK=$ROOT/agent scopeshelf run . ~/remote.git " flags                               \
    " -- git push -q host:$HOME/remote.git main:new"
    fails(PUSH_WITH(""), 128, "Could not read from remote");
    ok(PUSH_WITH("--enable ssh") " && git -C ~/remote.git rev-parse new");
    refused(". --enable ssh", "cat ~/.ssh/key");
}

TEST(stored_passwords_need_scm_login)
{
    /* The empty helper drops the system's, which on macOS asks the real keychain. */
    put(".gitconfig", "[credential]\nhelper =\nhelper = store\n");
    put(".git-credentials", "https://me:hunter2@example.test\n");
    const char *act =
        "echo url=https://example.test | GIT_TERMINAL_PROMPT=0 git credential fill | grep hunter2";
    refused(".", act);
    allowed(". --enable scm-login", act);
}

TEST(a_configuration_too_large_to_read_refuses_the_start)
{
    ok("git init -q && git config include.path ../included && touch included");
    refused(".", "echo >>included");
    ok("yes '#' | head -c 5000000 >>.git/config");
    fails("scopeshelf run . -- true", 125, "/.git/config: the file is too large");
}
