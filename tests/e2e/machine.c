/* Machines that are set up differently. */
#include "tests/support/world.h"

TEST(both_spellings_of_a_linked_home_follow_the_same_rules)
{
    ok("ln -s users/me $ROOT/link");
    const char *script =
        "real=$HOME; export HOME=$ROOT/link; cd ~/project; scopeshelf run . -e real=$real -- sh -c '"
        "test $PWD = ~/project && for h in ~ $real; do cat $h/project/file; cat $h/secret; ls $h; touch $h/x; done 2>/dev/null; true'";
    assert_string_equal(sh(script).output, "content\ncontent\n");
    fails("HOME=$ROOT/link scopeshelf run $HOME/.ssh -- true", 125, "it is blocked");
    fails("HOME=$ROOT/link scopeshelf run $HOME -- true", 125, "whole home");
}

LINUX_TEST(another_mount_of_home_is_hidden_too)
{
#define MOUNTED_TWICE ON_MACHINE("--bind $ROOT/users /opt")
    ok(MOUNTED_TWICE "cat /opt/me/secret");
    fails(MOUNTED_TWICE "scopeshelf run . -- cat /opt/me/secret", 1, "No such file");
    fails(MOUNTED_TWICE "scopeshelf run . -- cat /opt/neighbour/diary", 1, "No such file");
    fails(MOUNTED_TWICE "scopeshelf run /opt/me/.ssh -- true", 125, "it is blocked");
    ok(MOUNTED_TWICE "scopeshelf run /opt/me/project -- cat file");
}

LINUX_TEST(a_resolv_conf_that_links_into_run_is_readable)
{
    ok("mkdir -p $ROOT/etc $ROOT/run/resolve; cp /etc/passwd /etc/ld.so.cache $ROOT/etc;"
       "echo 'nameserver 127.0.0.77' >$ROOT/run/resolve/stub.conf; echo private >$ROOT/run/resolve/other;"
       "ln -s ../run/resolve/stub.conf $ROOT/etc/resolv.conf");
    put("project/resolve.py",
        "import socket, subprocess, threading\n"
        "s = socket.socket(type=socket.SOCK_DGRAM); s.bind(('127.0.0.77', 53))\n"
        "def serve():\n"
        "    while True:\n"
        "        q, peer = s.recvfrom(512)\n"
        "        s.sendto(q[:2] + bytes.fromhex('81800001000100000000') + q[12:] +\n"
        "                 bytes.fromhex('c00c000100010000003c00047f000063'), peer)\n"
        "threading.Thread(target=serve, daemon=True).start()\n"
        "subprocess.run(['setpriv', '--inh-caps=-all', '--ambient-caps=-all', 'scopeshelf', 'run', '.', '--', 'python3', '-c',\n"
        "    'import os, socket; print(socket.gethostbyname(\"name.test\"), os.listdir(\"/run/resolve\"))'])\n");
    prints(
        ON_MACHINE(
            "--unshare-user --uid 0 --cap-add ALL --unshare-net --bind $ROOT/etc /etc --bind $ROOT/run /run") "python3 resolve.py",
        "127.0.0.99 ['stub.conf']\n");
}

LINUX_TEST(a_later_mount_does_not_open_a_read_only_grant)
{
    ok("mkdir -p ~/docs/disk; mkfifo ready mounted");
    prints(
        "unshare -rm sh -c 'mount --make-rshared /; (read x <ready; mount -t tmpfs none ~/docs/disk; touch ~/docs/disk/outside; echo >mounted) &"
        "scopeshelf run . ~/docs:ro -- sh -c \"echo >ready; read x <mounted; touch ~/docs/disk/inside 2>/dev/null\"; ls ~/docs/disk'",
        "outside\n");
}

LINUX_TEST(restricted_user_namespaces_are_refused_with_the_fix)
{
    const Result result = sh(
        "unshare -r sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; scopeshelf run . -- touch ran'");
    assert_int_equal(result.status, 125);
    assert_contains(result.output, "user namespaces are restricted");
    assert_contains(result.output, "sysctl -w user.max_user_namespaces=");
    ok("test ! -e ran");
}

LINUX_TEST(missing_bubblewrap_is_refused_and_one_on_path_is_not_used)
{
    put("project/bin/bwrap", "#!/bin/sh\ntouch ~/project/ran\n");
    fails(
        ON_MACHINE(
            "--ro-bind /dev/null /usr/bin/bwrap") "env PATH=$PWD/bin:$PATH scopeshelf run . -- touch ran",
        125, "sudo apt install bubblewrap");
    ok("test ! -e ran");
}

TEST(an_unusable_home_or_folder_is_named)
{
    fails("HOME=/ scopeshelf run . -- true", 125, "HOME is /");
    fails("HOME=$ROOT/none scopeshelf run . -- true", 125, "none as home: no such file");
    fails("mkdir gone; cd gone; rmdir ../gone; scopeshelf run . -- true", 125, "no longer exists");
    fails("XDG_STATE_HOME=$PWD/file scopeshelf run . -- true", 125, "not a folder");
}

/* The real one does so if it is killed just after its fork. The stand-in waits for O_ASYNC first.
 */
LINUX_TEST(a_child_that_bubblewrap_leaves_waiting_is_ended)
{
    static const char *const victims[] = {"$$", "$PPID"};
    for (size_t i = 0; i < COUNT(victims); i++) {
        autofree char *fake =
            xasprintf("#!/bin/sh\nsleep 600 & echo $! >%s/child\n"
                      "until grep -q '^flags:.*2...[0-9]$' /proc/$$/fdinfo/2; do sleep 0.01; done\n"
                      "kill -KILL %s; wait\n",
                      ok("printf %s ~"), victims[i]);
        put("bwrap", fake);
        fails(ON_MACHINE("--ro-bind ~/bwrap /usr/bin/bwrap") "scopeshelf run . -- true",
              i == 0 ? 125 : 137, i == 0 ? "bubblewrap ended without a word" : "");
        eventually("test -s ~/child && ! ps -o stat= -p $(cat ~/child) | grep -v Z");
    }
}
