/* Machines that are set up differently. */
#include <unistd.h>

#include "tests/support/screen.h"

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

LINUX_TEST(a_home_in_the_usual_place_works)
{
    prints(
        ON_MACHINE(
            "--bind $ROOT/users /home --chdir /home/me/project --setenv HOME /home/me") "sh -c 'scopeshelf run . -- cat file && ! scopeshelf run . -- cat ../secret 2>/dev/null'",
        "content\n");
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
    autofree char *fake =
        xasprintf("#!/bin/sh\nsleep 600 & echo $! >%s/child; kill -KILL $$\n", ok("printf %s ~"));
    put("bwrap", fake);
    fails(ON_MACHINE("--ro-bind ~/bwrap /usr/bin/bwrap") "scopeshelf run . -- true", 125,
          "bubblewrap ended without a word");
    eventually("test -s ~/child && ! ps -o stat= -p $(cat ~/child) | grep -v Z");
}

/* A machine whose bubblewrap is refused a namespace, and whose AppArmor setting is on. */
static void put_ubuntu(void)
{
    put("refusing", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n");
    put("kernel/apparmor_restrict_unprivileged_userns", "1\n");
    ok("mkdir -p $ROOT/etc/apparmor.d; cp /etc/passwd /etc/group /etc/ld.so.cache $ROOT/etc");
}

/* The root is a new one, because the real one may have a container's mark. */
#define ON_UBUNTU(options)                                                                         \
    "bwrap --ro-bind /usr /usr $(for d in /bin /lib /lib64; do echo --ro-bind-try $d $d; done) "   \
    "--dev /dev --bind /proc /proc --bind /tmp /tmp --bind $ROOT/etc /etc "                        \
    "--bind ~/kernel /proc/sys/kernel --ro-bind ~/refusing /usr/bin/bwrap " options " "

LINUX_TEST(apparmor_is_cured_with_ubuntus_own_profile)
{
    put_ubuntu();
    fails(ON_UBUNTU("") "scopeshelf run . -- true", 125,
          "profile for bubblewrap: sudo apt install apparmor-profiles && sudo cp");
    assert_contains(sh(ON_UBUNTU("") "scopeshelf doctor").output, "yes     AppArmor permits");

    ok("touch $ROOT/etc/apparmor.d/bwrap-userns-restrict");
    fails(ON_UBUNTU("") "scopeshelf run . -- true", 125,
          "profile for bubblewrap: sudo apparmor_parser -r");
    fails(ON_UBUNTU("") "scopeshelf doctor", 1, "nested-sandbox has no effect under AppArmor");
}

LINUX_TEST(a_container_on_ubuntu_is_named_before_apparmor)
{
    put_ubuntu();
    const char *said = sh(ON_UBUNTU("--dir /.dockerenv") "scopeshelf run . -- true").output;
    assert_contains(said, "In a container, allow them");
    assert_contains(said, "run this on the host: sudo apt install apparmor-profiles");
    assert_lacks(said, "AppArmor forbids");
}

LINUX_TEST(nixos_is_told_where_bubblewrap_belongs)
{
    put("../../etc/NIXOS", "");
    fails(
        ON_MACHINE(
            "--bind $ROOT/etc /etc --ro-bind /dev/null /usr/bin/bwrap") "scopeshelf run . -- true",
        125, "environment.systemPackages");
}

LINUX_TEST(a_setuid_bubblewrap_is_refused_with_the_fix)
{
#define WITH_COPY ON_MACHINE("--unshare-user --uid 1 --ro-bind ~/bwrap /usr/bin/bwrap")
    ok("cp /usr/bin/bwrap ~");
    if (geteuid() != 0)
        ok(WITH_COPY "scopeshelf run . -- true");
    ok("chmod u+s ~/bwrap");
    fails(WITH_COPY "scopeshelf run . -- true", 125, "sudo chmod u-s /usr/bin/bwrap");
}

LINUX_TEST(root_is_told_of_a_workspace_that_it_cannot_write)
{
    prints("scopeshelf run . -- touch own", "");
    if (sh("test $(id -u) = 0 && chown 1:1 . && chmod 755 .").status != 0)
        skip();
    refused(".", "touch new && rm new");
    assert_contains(allowed(".", "true"), "/project, which is another user's");
    prints("chmod o+w .; scopeshelf run . -- touch new", "");
}

LINUX_TEST(a_windows_drive_is_hidden_wherever_it_is_mounted)
{
#define WITH_DRIVE(source, act)                                                                    \
    "unshare -rm sh -c 'mount -t tmpfs " source " /opt; mkdir /opt/app; echo text | "              \
    "tee /opt/diary >/opt/app/file; scopeshelf run " act "'"
    ok(WITH_DRIVE("other", ". -- cat /opt/diary"));
    fails(WITH_DRIVE("drvfs", ". -- cat /opt/diary"), 1, "No such file");
    fails(WITH_DRIVE("rw,aname=drvfs", ". -- cat /opt/diary"), 1, "No such file");
    ok(WITH_DRIVE("drvfs", "/opt/app -- cat /opt/app/file"));
}

/* A hard link is what such a file system shows: one file under two names that the kernel keeps
 * apart. */
LINUX_TEST(a_cover_that_another_spelling_gets_past_is_refused)
{
    ok("echo secret >.env; echo other text >.enV");
    refused(". --block .env", "grep secret .env .enV");
    ok("ln -f .env .enV; grep secret .enV");
    fails("scopeshelf run . --block .env -- cat .enV", 125, "also knows it as");

    ok("git init -q ~/other; ln ~/other/.git/config ~/other/.git/confiG");
    background("scopeshelf run . -- sh -c 'touch up; exec sleep 600'");
    eventually("test -e up");
    fails("scopeshelf allow ~/other", 125, "also knows it as");
    ok("rm ~/other/.git/confiG; scopeshelf allow ~/other");
}

/* As under WSL with mirrored networking. */
LINUX_TEST(a_listener_that_is_taken_does_not_stop_a_start)
{
    put("listen.c", "#include <seccomp.h>\n#include <stdlib.h>\n"
                    "int main(int count, char **words) {\n"
                    "scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ALLOW);\n"
                    "seccomp_rule_add(filter, SCMP_ACT_NOTIFY, SCMP_SYS(acct), 0);\n"
                    "return seccomp_load(filter) || system(words[1]); }\n");
    ok("gcc -o ~/listen ~/listen.c $(pkg-config --cflags --libs libseccomp)");
    assert_contains(ok("scopeshelf doctor"), "yes     System calls can be watched");
    assert_contains(ok("~/listen 'scopeshelf doctor'"), "NO      System calls can be watched");
    Window *window = window_open("~/listen 'scopeshelf run . --watch -- cat file'");
    assert_int_equal(window_wait(window), 0);
    see(window, "\n  Under WSL, take networkingMode=mirrored");
    see(window, "\ncontent\n");
}

LINUX_TEST(a_user_from_a_directory_service_has_a_name_inside)
{
    put("far.c",
        "#include <grp.h>\n#include <pwd.h>\n"
        "int _nss_far_getpwuid_r(uid_t id, struct passwd *user) {\n"
        "*user = (struct passwd){\"ada\", \"x\", id, id, \"\", \"/nowhere\", \"/bin/sh\"}; return 1; }\n"
        "int _nss_far_getgrgid_r(gid_t id, struct group *group) {\n"
        "static char *none; *group = (struct group){\"staff\", \"x\", id, &none}; return 1; }\n");
    put("../../etc/nsswitch.conf", "passwd: files far\ngroup: files far\n");
    put("../../etc/passwd", "other:x:4711:4711::/:/bin/sh\n");
    put("../../etc/group", "other:x:4711:\n");
    ok("cp /etc/ld.so.cache $ROOT/etc; gcc -shared -fPIC -o ~/libnss_far.so.2 ~/far.c");
#define IN_DIRECTORY ON_MACHINE("--bind $ROOT/etc /etc") "env LD_LIBRARY_PATH=$HOME "
#define NAMES "sh -c 'id -un; id -gn; id -un 4711'"
    prints(IN_DIRECTORY NAMES, "ada\nstaff\nother\n");
    prints(IN_DIRECTORY "scopeshelf run . -- " NAMES, "ada\nstaff\nother\n");
    prints(IN_DIRECTORY "scopeshelf run . --block /etc/passwd -- cat /etc/passwd", "");
}

/* The machine's own file is one of root's that ssh accepts. */
LINUX_TEST(ssh_reads_an_included_file_of_roots_in_any_folder)
{
    put("ssh/ssh_config", "Include /opt/store/*.conf\n");
#define WITH_INCLUDE                                                                               \
    ON_MACHINE("--tmpfs /opt --ro-bind /etc/ssh/ssh_config /opt/store/a.conf --bind ~/ssh /etc/ssh")
    if (geteuid() != 0)
        fails(WITH_INCLUDE "ssh -G host", 255, "Bad owner");
    ok(WITH_INCLUDE "scopeshelf run . -- ssh -G host");
    ok(WITH_INCLUDE "scopeshelf run . -- cat /opt/store/a.conf | cmp - /etc/ssh/ssh_config");
}

/* An older GnuPG has no keyboxd, so this does what the daemon does with its files. */
LINUX_TEST(keyboxd_can_read_and_lock_the_public_keys)
{
    put(".gnupg/common.conf", "use-keyboxd\n");
    put(".gnupg/public-keys.d/pubring.db", "public\n");
    put(".gnupg/private-keys-v1.d/a.key", "private\n");
    for (int start = 0; start < 2; start++)
        allowed(". --enable gpg",
                "cd ~/.gnupg && touch spawn.lock && grep keyboxd common.conf &&"
                "cd public-keys.d && grep public pubring.db && mkdir pubring.db.lock");
    prints("cd ~/.gnupg; echo * public-keys.d/*",
           "common.conf private-keys-v1.d public-keys.d public-keys.d/pubring.db\n");
    refused(". --enable gpg", "echo >>~/.gnupg/public-keys.d/pubring.db");
    refused(". --enable gpg", "cat ~/.gnupg/private-keys-v1.d/a.key");
}

LINUX_TEST(a_sandbox_ends_with_its_supervisor_even_while_init_is_stopped)
{
    background("echo $$ >~/pid; exec scopeshelf run . -- sh -c 'touch up; exec sleep 600'");
    eventually("test -e up");
    ok("pkill -STOP -f \"^$ROOT/bin/scopeshelf --init-stage\" && kill -KILL $(cat ~/pid)");
    eventually("! pgrep -f \"^$ROOT/bin/scopeshelf --init-stage\"");
}
