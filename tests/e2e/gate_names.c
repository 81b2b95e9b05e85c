/* Clients that ignore proxies find allowed names, however the machine looks names up. */
#include "tests/support/fixtures.h"

#define FETCH(name) "curl -fsS -m 20 --noproxy '*' http://" name "/"
#define FETCH_INSIDE(name) "scopeshelf run . --allow-host " name " -- " FETCH(name)
#define OWN_ETC "--bind $ROOT/etc /etc "
#define NAMED(name) "--unshare-user --unshare-uts --hostname " name

LINUX_TEST(a_name_in_the_hosts_file_is_reached_directly)
{
    start_hosts();
    ok("mkdir $ROOT/etc; cp /etc/passwd /etc/ld.so.cache /etc/resolv.conf /etc/nsswitch.conf $ROOT/etc");
    put("../../etc/hosts", "127.0.0.1 localhost\n198.51.100.1 db\n");
    prints(ON_MACHINE(OWN_ETC NAMED("db")) FETCH_INSIDE("db"), "hello db\n");
    prints(ON_MACHINE(OWN_ETC NAMED("box.example.test")) FETCH_INSIDE("db"), "hello db\n");
    /* bubblewrap deletes the file that it mounts here, and then nothing can be mounted over it. */
    prints(ON_MACHINE(OWN_ETC "--ro-bind-data 3 /etc/hosts 3<$ROOT/etc/hosts") FETCH_INSIDE("db"),
           "hello db\n");
    put("../../etc/nsswitch.conf", "passwd: files\nhosts: files\n");
    prints(ON_MACHINE(OWN_ETC) FETCH_INSIDE("db"), "hello db\n");
}

LINUX_TEST(localhost_and_the_name_of_the_machine_resolve_without_a_report)
{
    start_hosts();
    put("project/own.py",
        "import socket\n"
        "print(*map(socket.gethostbyname, ['localhost', socket.gethostname()]))\n");
    prints(ON_MACHINE(NAMED("Box")) "scopeshelf run . --allow-host a.test -- python3 own.py",
           "127.0.0.1 127.0.1.1\n");
}
