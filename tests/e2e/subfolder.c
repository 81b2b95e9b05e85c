/* --enable repository: git in a workspace that is a subfolder of its repository. */
#include "tests/support/world.h"

#define WEB "--cd packages/web --enable repository"

static void make_monorepo(void)
{
    put(".gitconfig",
        "[user]\nname = Tester\nemail = t@example.test\n[init]\ndefaultBranch = main\n"
        "[protocol \"file\"]\nallow = always\n");
    put("project/packages/web/page", "one\n");
    put("project/packages/api/server", "one\n");
    ok("git init -q && git add . && git commit -qm first");
}

static void do_daily_work(const char *start)
{
    assert_string_equal(
        allowed(start, "git status -s && git checkout -qb topic && echo two >page && git add -A && "
                       "git commit -qm second && echo three >page && git stash -q && cat page && "
                       "git stash pop -q && git commit -qam third && git checkout -q HEAD~2 && "
                       "cat page && git diff --name-status HEAD topic && git log -1 --format=%s"),
        "two\none\nM\tpackages/web/page\nfirst\n");
}

TEST(git_works_in_a_subfolder_and_the_rest_is_only_read)
{
    make_monorepo();
    refused("--cd packages/web", "cd ~/project/packages/web && git status");
    do_daily_work(WEB);
    prints("git status -s; git log --format=%s topic", "third\nsecond\nfirst\n");
    refused(WEB, "touch ~/project/packages/api/server");
    refused(WEB, "touch ~/project/new");
    refused(WEB, "cat ~/secret");
}

TEST(the_git_folder_is_protected_as_at_the_top)
{
    make_monorepo();
    ok("scopeshelf run " WEB " -- sh -c 'git config core.fsmonitor \"touch ~/ran #\";"
       "cd ../../.git; echo touch ~/ran >hooks/pre-commit; chmod +x hooks/*; true'");
    ok("git status && git commit --allow-empty -m outside && test ! -e ~/ran");
    refused(WEB, "cd ~/project && mv .git .old && mv .old .git");
    assert_contains(
        allowed(
            WEB,
            "git init -q lib && git -C lib config core.pager evil && git -C lib commit -q --allow-empty -m a && "
            "git add lib 2>/dev/null"),
        "web/lib");
}

TEST(blocks_and_read_only_mode_hold_in_the_rest)
{
    make_monorepo();
    ok("echo hush | tee .env packages/web/.env packages/api/key && mkdir keys && echo hush >keys/id"
       " && ln -s project/keys ~/.aws");
    const char *search =
        "grep -rl hush ../../.env ../../keys ../api . 2>/dev/null | wc -l | tr -d \" \"";
    assert_string_equal(allowed(WEB, search), "3\n");
    assert_string_equal(allowed(WEB " --block .env --block ../api/key", search), "0\n");
    allowed(WEB " --read-only", "git status && git log && git diff");
    refused(WEB " --read-only", "git tag new");
}

TEST(a_wider_grant_stays_writable)
{
    make_monorepo();
    allowed(". " WEB, "touch ../api/new");
    allowed(". --enable repository", "touch new");
}

TEST(subfolders_of_worktrees_and_submodules_work)
{
    make_monorepo();
    ok("git init -q ~/outer && git -C ~/outer submodule add -q ~/project inner && "
       "git worktree add -q ~/other");
    do_daily_work("--cd ~/other/packages/web --enable repository");
    do_daily_work("--cd ~/outer/inner/packages/web --enable repository");
    refused("--cd ~/other/packages/web --enable repository", "touch ~/other/.git");
}

TEST(a_forged_pointer_above_the_workspace_grants_nothing)
{
    make_monorepo();
    ok("mkdir -p ~/clone/sub && echo \"gitdir: $HOME/project/.git\" >~/clone/.git");
    refused("--cd ~/clone/sub --enable repository", "cat ~/project/.git/HEAD");
    ok("ln -sf ~/project/.git ~/clone/.git");
    refused("--cd ~/clone/sub --enable repository", "cat ~/project/.git/HEAD");
}

TEST(a_repository_in_home_is_never_granted)
{
    ok("git init -q ~");
    fails("scopeshelf run . --enable repository -- true", 125, "would show your whole home");
    assert_lacks(ok("scopeshelf dry ."), "repository");
    put(".config/scopeshelf/settings.json", "{\"enable\": [\"repository\"]}");
    refused(".", "cat ~/.git/HEAD");
}

TEST(a_switch_that_would_change_the_rest_changes_nothing)
{
    make_monorepo();
    ok("git checkout -qb other && echo two >packages/api/server && git commit -qam other && git checkout -q main");
    fails("scopeshelf run " WEB " -- git checkout other", 128, "git has changed nothing");
    prints("git status -sb", "## main\n");
}
