/* Features that are allowed and revoked while a sandbox runs. */
#include "tests/support/fixtures.h"

#define AGENT "export SSH_AUTH_SOCK=$(cat ~/agent); "

static void start_with_agent(const char *socket, const char *options)
{
    put("dotfiles/ssh_config", "Host mine\n");
    autofree char *prepare = xasprintf(
        "ln -sf ../dotfiles/ssh_config ~/.ssh/config; mkdir -p $(dirname %s); echo %s >~/agent; "
        "ssh-keygen -q -t ed25519 -N '' -C my-key -f ~/.ssh/key",
        socket, socket);
    ok(prepare);
    background(AGENT "exec ssh-agent -D -a $SSH_AUTH_SOCK >/dev/null");
    eventually(AGENT "ssh-add ~/.ssh/key");
    autofree char *start = xasprintf(AGENT "exec scopeshelf run . %s -- sleep 300", options);
    background(start);
    eventually("scopeshelf join -- true");
}

static void check_ssh(bool is_on)
{
    const Result result =
        sh("scopeshelf join -- sh -c 'ssh-add -l; cat ~/.ssh/config ~/.ssh/key.pub ~/.ssh/key'");
    (is_on ? assert_contains : assert_lacks)(result.output, "my-key (ED25519)");
    (is_on ? assert_contains : assert_lacks)(result.output, "Host mine");
    (is_on ? assert_contains : assert_lacks)(result.output, "ssh-ed25519 ");
    assert_lacks(result.output, "PRIVATE KEY");
}

static void toggle_ssh(bool is_on)
{
    for (int round = 0; round < 4; round++, is_on = !is_on) {
        check_ssh(is_on);
        ok(is_on ? "scopeshelf revoke --enable ssh"
                 : "scopeshelf allow --enable ssh && scopeshelf allow --enable ssh");
    }
}

LINUX_TEST(ssh_comes_and_goes)
{
    start_with_agent("$ROOT/sockets/agent", "");
    toggle_ssh(false);
}

LINUX_TEST(ssh_comes_and_goes_with_a_socket_in_the_blocked_folder)
{
    start_with_agent("~/.ssh/agent/s", "");
    toggle_ssh(false);
}

LINUX_TEST(ssh_from_the_start_goes_and_comes)
{
    start_with_agent("$ROOT/sockets/agent", "--enable ssh");
    toggle_ssh(true);
}

LINUX_TEST(a_feature_keeps_its_protections)
{
    put(".aws/credentials", "token\n");
    put(".azure/cliextensions/code", "safe\n");
    start_sandbox(".");
    fails_within("cat ~/.aws/credentials", SAYS_HIDDEN);
    ok("scopeshelf allow --enable cloud-credentials");
    assert_string_equal(within("cat ~/.aws/credentials && touch ~/.azure/new"), "token\n");
    fails_within("touch ~/.aws/credentials", SAYS_READ_ONLY);
    fails_within("touch ~/.azure/cliextensions/code", SAYS_READ_ONLY);
    ok("test -e ~/.azure/new && scopeshelf revoke --enable cloud-credentials");
    fails_within("cat ~/.aws/credentials", "cat:");
    fails_within("touch ~/.azure/newer", "touch:");
}

LINUX_TEST(what_needs_a_start_is_refused_with_the_reason)
{
    put(".kube/config", "token\n");
    start_sandbox(".");
    fails("scopeshelf allow --enable nested-sandbox", 125, "only at a start");
    fails("scopeshelf allow --enable wide-read", 125, "only at a start");
    fails("scopeshelf allow --enable 1password", 125, "no path or socket on this machine");
    fails("scopeshelf allow --enable shh", 125, "ssh");
    fails("scopeshelf revoke --enable kubectl", 125, "no grant");
    fails("scopeshelf allow --publish 3000", 125, "no network filter");
    fails_within("cat ~/secret", SAYS_HIDDEN);
    background("exec scopeshelf run . --read-only -- sleep 300");
    eventually("test $(scopeshelf ps --json | grep -o '\"started\"' | wc -l) = 2");
    fails("scopeshelf allow --enable kubectl --id $(pgrep -of '^scopeshelf run . --read-only')",
          125, "read-only mode leaves out");
}
