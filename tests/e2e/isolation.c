/* Processes, privileges, system calls and sockets. */
#include "tests/support/screen.h"

#define PYTHON(code) "python3 -c 'import ctypes, fcntl, os, socket, sys, termios\n" code "'"

#define LISTEN(family, address)                                                                    \
    PYTHON(                                                                                        \
        "s = socket.socket(socket." family "); s.bind(" address "); s.listen(99)\n"                \
        "print(s.getsockname()[1], file=open(\"up\", \"w\"), flush=True); s.accept(); import signal; signal.pause()")
#define CONNECT(family, address) PYTHON("socket.socket(socket." family ").connect(" address ")")

TEST(outside_processes_are_out_of_reach)
{
    background("echo $$ >pid; exec sleep 600");
    eventually("test -s pid");
    refused(".", "kill -0 $(cat pid)");
}

LINUX_TEST(outside_processes_are_in_other_namespaces)
{
    background("echo $$ >pid; exec sleep 600");
    eventually("test -s pid");
    refused(".", "cat /proc/$(cat pid)/environ");
    ok("for n in pid ipc mnt user; do test $(readlink /proc/self/ns/$n) != "
       "$(scopeshelf run . -- readlink /proc/self/ns/$n) || exit; done");
}

LINUX_TEST(init_is_closed_to_what_it_starts)
{
    allowed(".", "ls /proc/$$/fd/ && cat /proc/$$/environ");
    fails("scopeshelf run . -- sh -c 'exec 9<>/proc/1/mem'", 2, "Permission denied");
    fails("scopeshelf run . -- readlink -v /proc/1/fd/3", 1, "Permission denied");
    assert_string_equal(allowed(".", "kill -KILL 1; kill -STOP 1; echo alive"), "alive\n");
}

LINUX_TEST(no_capability_is_left)
{
    prints(
        "scopeshelf run . -- awk '/^(Cap|NoNewPrivs|Seccomp:)/ { printf \"%d\", $2 !~ /^0+$/ }' /proc/self/status",
        "0000011");
}

LINUX_TEST(namespaces_do_not_nest)
{
    refused(".", "unshare --user true");
    refused(".", "bwrap --unshare-user --dev-bind / / true");
    refused(".", PYTHON("arguments = (ctypes.c_uint64 * 11)(0x10000000, 0, 0, 0, 17)\n"
                        "os._exit(ctypes.CDLL(None).syscall(435, arguments, 88) < 0)"));
}

#ifdef __x86_64__
LINUX_TEST(the_32_bit_entry_point_is_filtered_too)
{
    put("project/old.c",
        "int main(int count, char **words) { long result;\n"
        "__asm__ volatile(\"int $0x80\" : \"=a\"(result) : \"a\"(310), \"b\"(count > 1 ? 0 : 0x10000000));\n"
        "return (int)result != 0; }\n");
    if (sh("gcc -o old old.c && ./old harmless").status != 0)
        skip();
    allowed(".", "./old harmless");
    refused(".", "./old");
}

LINUX_TEST(the_keyring_and_io_uring_are_absent)
{
    const char *const calls[] = {"250, 0, -2, 1", "425, 1, (ctypes.c_char * 120)()"};
    for (size_t i = 0; i < COUNT(calls); i++) {
        autofree char *act =
            xasprintf(PYTHON("sys.exit(ctypes.CDLL(None).syscall(%s) < 0)"), calls[i]);
        if (sh(act).status == 0)
            refused(".", act);
    }
}
#endif

TEST(keys_cannot_be_injected)
{
    put("project/inject",
        "#!/usr/bin/env python3\nimport fcntl, termios\nfcntl.ioctl(0, termios.TIOCSTI, b'x')\n");
    if (window_wait(window_open("./inject")) != 0)
        skip();
    Window *window = window_open("scopeshelf run . -- ./inject");
    assert_int_equal(window_wait(window), 1);
    see(window, "Operation not permitted");
}

LINUX_TEST(the_real_terminal_is_not_inside)
{
    Window *window = window_open(
        "stat -L -c 'outer %d' /dev/stdin >outer; scopeshelf run . -- sh -c "
        "'stat -L -c \"outer %d\" /proc/$$/fd/[012] /dev/pts/* >inner; tty; ls /dev/console'");
    window_wait(window);
    see(window, "/dev/pts/0\n");
    see(window, "No such file");
    ok("test -s inner && ! grep -Fxf outer inner");
}

LINUX_TEST(inherited_descriptors_cannot_be_reached_by_name)
{
    ok("exec 5<~/secret 6<~; cat <&5; cat /dev/fd/6/secret");
    fails("exec 5<~/secret; scopeshelf run . -- cat /dev/fd/5", 1, "No such file");
    fails("exec 6<~; scopeshelf run . -- cat /dev/fd/6/secret", 1, "No such file");
}

TEST(inherited_descriptors_stay_outside)
{
    ok("exec 5<~/secret; bash -c 'cat <&5'");
    fails("exec 5<~/secret; scopeshelf run . -- bash -c 'cat <&5'", 1, "Bad file descriptor");
    ok("bash -c 'echo leak | cat /dev/fd/77 77<&0'");
    fails("bash -c 'echo leak | scopeshelf run . -- bash -c \"cat <&77\" 77<&0'", 1,
          "Bad file descriptor");
}

LINUX_TEST(a_redirection_cannot_be_reopened_with_more_rights)
{
    prints(
        "sh -c 'echo changed >/proc/self/fd/0' <~/secret; cat ~/secret; echo classified >~/secret",
        "changed\n");
    prints("scopeshelf run . -- sh -c 'cat; echo changed >/proc/self/fd/0' <~/secret; cat ~/secret",
           "classified\nclassified\n");

    put("peek", "#!/bin/sh\ntimeout 0.2 head -n 1 </proc/self/fd/3 >seen\n");
    ok("~/peek 3>>~/secret; grep classified seen");
    ok("scopeshelf run . ~/peek:ro -- sh -c '~/peek 3>&1' >>~/secret; ! grep classified seen");

    put("inject", "#!/bin/sh\necho 'touch ~/escaped' >/proc/self/fd/0\n");
    ok("echo '~/inject' | sh; rm ~/escaped");
    ok("echo 'scopeshelf run . ~/inject:ro -- ~/inject' | sh; test ! -e ~/escaped");
}

TEST(no_network_cuts_off_the_hosts_loopback)
{
    background(LISTEN("AF_INET", "(\"127.0.0.1\", 0)"));
    eventually("test -s up");
    const char *act = CONNECT("AF_INET", "(\"127.0.0.1\", int(open(\"up\").read()))");
    allowed(".", act);
    refused(". --no-network", act);
}

LINUX_TEST(no_network_keeps_a_loopback_of_its_own)
{
    allowed(
        ". --no-network",
        PYTHON(
            "socket.create_connection((s := socket.create_server((\"127.0.0.1\", 0))).getsockname())"));
}

#define USE_OWN_SOCKET                                                                             \
    PYTHON("s = socket.socket(socket.AF_UNIX); s.bind(\"own\"); s.listen()\n"                      \
           "socket.socket(socket.AF_UNIX).connect(\"own\")")

static void check_path_socket(void)
{
    background(LISTEN("AF_UNIX", "os.getcwd() + \"/agent\""));
    eventually("test -s up");
    refused(".", CONNECT("AF_UNIX", "\"agent\""));
    refused(".:ro", CONNECT("AF_UNIX", "\"agent\""));
    allowed(".", "cd $XDG_RUNTIME_DIR && " USE_OWN_SOCKET);
    if (!ON_MACOS)
        allowed(".", USE_OWN_SOCKET);
}

TEST(an_outside_socket_in_the_workspace_is_closed)
{
    check_path_socket();
}

LINUX_TEST(an_outside_socket_is_closed_without_landlock_too)
{
    hide_landlock();
    check_path_socket();
    assert_contains(ok("scopeshelf dry ."), "a socket of a program outside");
}

LINUX_TEST(a_socket_that_appears_later_is_closed_or_doctor_says_otherwise)
{
    put("project/connect", "#!/bin/sh\n" CONNECT("AF_UNIX", "\"later\"") "\n");
    background("scopeshelf run . -- sh -c 'touch began; until test -s up; do sleep 0.01; done;"
               "./connect 2>/dev/null; echo $? >status'");
    eventually("test -e began");
    background(LISTEN("AF_UNIX", "os.getcwd() + \"/later\""));
    eventually("test -s status");
    ok("./connect");
    if (strstr(ok("scopeshelf doctor"), "NO      Sockets outside are closed") == NULL)
        ok("! grep -x 0 status");
}

LINUX_TEST(without_landlock_a_later_socket_is_covered_unless_it_is_the_sandboxs_own)
{
    hide_landlock();
    put("project/connect",
        "#!/usr/bin/env python3\nimport socket, sys\nsocket.socket(socket.AF_UNIX).connect(sys.argv[1])\n");
    put("project/listen",
        "#!/usr/bin/env python3\nimport os, signal, socket, sys\ns = socket.socket(socket.AF_UNIX)\n"
        "s.bind(sys.argv[1] + '.new'); s.listen(999); os.rename(sys.argv[1] + '.new', sys.argv[1]); signal.pause()\n");
    background("mkdir ~/other; exec ./listen ../other/early");
    background("exec scopeshelf run . -- ./listen own");
    eventually("./connect own && ./connect ../other/early");
    background("mkdir -p new/folder; exec ./listen new/folder/later");
    eventually("./connect new/folder/later");
    ok("scopeshelf allow ~/other:ro");
    eventually("scopeshelf join -- sh -c 'test -f new/folder/later && test -f ../other/early'");
    fails("scopeshelf join -- ./connect new/folder/later", 1, "Error");
    ok("scopeshelf join -- ./connect own && ./connect new/folder/later");

    /* Once that socket has gone, the path is the sandbox's again, even for a closed process. */
    ok("rm new/folder/later; scopeshelf join -- ssh-agent -a \"$PWD/new/folder/later\" >/dev/null");
    background("exec python3 -c 'import signal, socket\n"
               "a, b = (socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) for _ in \"ab\")\n"
               "a.bind(\"datagrams\"); b.connect(\"datagrams\"); signal.pause()'");
    eventually("scopeshelf join -- test -f datagrams");
    ok("scopeshelf join -- sh -c './connect new/folder/later && rm -r new'");

    ok("python3 -c 'import os, socket, time\nfor i in range(200):\n"
       " s = socket.socket(socket.AF_UNIX); s.bind(\"often\"); time.sleep(i % 4 / 1000); os.unlink(\"often\")'");
    background("exec ./listen often");
    eventually("scopeshelf join -- test -f often");
}

LINUX_TEST(an_outside_socket_that_goes_during_the_start_does_not_stop_it)
{
    put("bwrap",
        "#!/bin/sh\nuntil pgrep -P $PPID guar; do sleep 0.01; done; rm $(cat /opt/socket); exec /opt/bwrap \"$@\"\n");
    background(LISTEN("AF_UNIX", "os.getcwd() + \"/socket\""));
    eventually("test -s up");
    hide_landlock();
    assert_contains(ok("scopeshelf dry ."), "~/project/socket");
    ok("unshare -rm sh -ec 'mount -t tmpfs none /opt; cp /usr/bin/bwrap /opt; echo $PWD/socket >/opt/socket;"
       "mount --bind ~/bwrap /usr/bin/bwrap; scopeshelf run . -- test ! -e socket'");
}

LINUX_TEST(abstract_sockets_are_closed_or_the_banner_says_otherwise)
{
    background(LISTEN("AF_UNIX", "\"\\0\" + os.environ[\"ROOT\"]"));
    eventually("test -s up");
    const char *act = CONNECT("AF_UNIX", "\"\\0\" + os.environ[\"ROOT\"]");
    if (system_closes_abstract_sockets()) {
        refused(".", act);
        assert_lacks(ok("scopeshelf shell ."), "abstract");
    }
    hide_landlock();
    assert_contains(ok("scopeshelf shell ."), "This kernel cannot close: abstract sockets");
    refused(". --no-network", act);
    assert_lacks(ok("scopeshelf shell . --no-network"), "abstract");
}

LINUX_TEST(the_command_ignores_and_blocks_the_signals_that_its_caller_does)
{
    ok("show='grep ^Sig[IB] /proc/self/status'; trap '' USR1; $show >outside;"
       "scopeshelf run . -- $show | cmp - outside");
}

LINUX_TEST(dev_has_the_usual_devices_and_no_others)
{
    assert_string_equal(
        allowed(".", "echo $(ls /dev /dev/pts)"),
        "/dev: fd full null ptmx pts random shm stderr stdin stdout tty urandom zero "
        "/dev/pts: ptmx\n");
    allowed(".", "head -c1 /dev/zero /dev/urandom >/dev/null && script -qec tty /dev/null");
}
