/* The features that have a part of their own on macOS, run on Linux; see tests/standin. */
#include "tests/support/mocks.h"
#include "tests/support/screen.h"

#define COMMIT "git -c user.name=a -c user.email=a@b.test commit -q"

LINUX_TEST(tools_keep_private_data_and_get_cleaned_settings)
{
    furnish();
    put(".npmrc", "ignore-scripts=true\n//registry.test/:_authToken=s3cret\n");
    allowed(".", "mkdir -p $XDG_DATA_HOME/tool && echo kept >$XDG_DATA_HOME/tool/state");
    assert_string_equal(allowed(".", "cat $XDG_DATA_HOME/tool/state"), "kept\n");
    ok("test ! -e ~/.local/share/tool");
    const char *settings = allowed(".", "cat $NPM_CONFIG_USERCONFIG");
    assert_contains(settings, "ignore-scripts=true");
    assert_lacks(settings, "s3cret");
}

LINUX_TEST(git_writes_its_private_configuration_and_only_safe_keys_come_out)
{
    furnish();
    ok("git init -q && git add file && " COMMIT " -m first");
    allowed(
        ".",
        "git config core.pager evil && git config user.name Inside && git checkout -qb topic && "
        "echo more >>file && " COMMIT " -am second && git pack-refs --all && git stash list");
    prints("git config user.name; git config core.pager; git log --format=%s topic; git fsck",
           "Inside\nsecond\nfirst\n");
    assert_contains(allowed(".", "git config core.pager"), "evil\n");
}

LINUX_TEST(a_hook_that_is_installed_inside_runs_only_there)
{
    furnish();
    ok("git init -q");
    allowed(
        ".",
        "hook=$(git rev-parse --git-path hooks)/pre-commit; printf '#!/bin/sh\\ntouch hooked' >$hook && "
        "chmod +x $hook && " COMMIT " --allow-empty -m inside && rm hooked");
    ok(COMMIT " --allow-empty -m outside && test ! -e hooked");
}

LINUX_TEST(git_stages_no_blocked_file)
{
    furnish();
    put("project/.env", "token\n");
    put("project/a.pem", "key\n");
    ok("git init -q");
    allowed(". --block .env --block-pattern '*.pem'", "git add -A");
    prints("git ls-files", "file\n");
}

LINUX_TEST(undo_brings_a_destroyed_project_back)
{
    furnish();
    ok("git init -q && git add file && " COMMIT " -m first");
    allowed(". --checkpoints", "rm -rf file .git/objects");
    ok("scopeshelf undo --yes");
    prints("cat file; git log --format=%s", "content\nfirst\n");
}

LINUX_TEST(a_secret_is_a_placeholder_and_roots_come_from_a_file)
{
    furnish();
    prints("scopeshelf run . -- sh -c 'echo $SSL_CERT_FILE'", "/private/etc/ssl/cert.pem\n");
    prints("SSL_CERT_FILE=/own.pem scopeshelf run . -- sh -c 'echo $SSL_CERT_FILE'", "/own.pem\n");
    const char *said = ok("TOKEN=s3cret-s3cret scopeshelf run . --secret TOKEN@api.test -- sh -c "
                          "'echo $TOKEN $GODEBUG; grep -c BEGIN $SSL_CERT_FILE'");
    assert_contains(said, " x509sslcertoverrideplatform=1\n1\n");
    assert_lacks(said, "s3cret");
}

LINUX_TEST(commits_can_be_signed_through_a_socket_in_the_temp_folder)
{
    furnish();
    background("exec ssh-agent -D -a $ROOT/agent >/dev/null");
    ok("ssh-keygen -qt ed25519 -N '' -f $ROOT/key && cp $ROOT/key.pub .");
    eventually("SSH_AUTH_SOCK=$ROOT/agent ssh-add -q $ROOT/key");
    ok("SSH_AUTH_SOCK=$ROOT/agent scopeshelf run . --enable signing -- sh -c "
       "'test ${SSH_AUTH_SOCK%/*} = $TMPDIR && ssh-keygen -Y sign -n git -f key.pub file' && test -s file.sig");
}

LINUX_TEST(a_joined_command_runs_in_the_same_sandbox)
{
    furnish();
    background("exec scopeshelf run . -- sh -c 'echo $TMPDIR >temp; exec sleep 600'");
    eventually("test -s temp");
    ok("scopeshelf join -- sh -c 'echo $TMPDIR' | cmp - temp");
}

LINUX_TEST(a_login_opens_the_browser_after_a_yes)
{
    furnish();
    put("../../bin/browser", RECORD("browser"));
    Window *window = window_open(
        "BROWSER=$ROOT/bin/browser exec scopeshelf run . -- sh -c 'open https://login.test/a; read line'");
    answer_card(window, "login.test", "1\r");
    eventually("grep -q https://login.test/a $ROOT/browser");
}
