#include "tests/support/fixtures.h"

void start_hosts(void)
{
    assert_true(system_enter_test_network());
    put("servers.py", embedded_text(support_files, "servers.py"));
    ok("mkdir ~/www && openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test "
       "-addext subjectAltName=DNS:api.example.test,DNS:other.test -keyout ~/key.pem -out cert.pem && cat cert.pem >>~/key.pem");
    background("cd ~/www && exec python3 ~/servers.py ~/seen ~/key.pem 2>/dev/null");
    eventually("grep -q ready ~/seen");
}

void put_policy(const char *json)
{
    put("../../etc/scopeshelf/managed.json", json);
    ok("cp /etc/passwd /etc/ld.so.cache $ROOT/etc");
}

/* The loop holds both ends of the FIFO, so a writer that is slow to close cannot end it. */
void start_sandbox(const char *options)
{
    autofree char *script = xasprintf(
        "mkfifo ~/project/orders; exec scopeshelf run %s -- sh -c 'exec 3<>orders; while read -r order <&3; do "
        "(eval \"$order\") >/dev/null 2>&1 3<&-; echo $? >status.new; mv status.new status; done' 2>$ROOT/said",
        options);
    background(script);
    eventually("test -p orders && scopeshelf ps --json | grep -q started");
}

static char *order_for(const char *script)
{
    return xasprintf(
        "rm -f status; echo '%s' >orders; until [ -e status ]; do sleep 0.01; done; grep -x 0 status",
        script);
}

void within(const char *script)
{
    autofree char *order = order_for(script);
    ok(order);
}

void eventually_within(const char *script)
{
    autofree char *order = order_for(script);
    eventually(order);
}
