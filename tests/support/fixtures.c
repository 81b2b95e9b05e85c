#include "tests/support/fixtures.h"

#include "base/text.h"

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
        "mkfifo ~/project/orders; exec scopeshelf run %s -- sh -c 'exec 3<>orders; while read -r order <&3 && [ \"$order\" != break ]; do "
        "(eval \"$order\") >output 2>&1 3<&-; echo $? >status.new; mv status.new status; done' 2>$ROOT/said",
        options);
    background(script);
    eventually("test -p orders && scopeshelf ps --json | grep -q started");
}

void stop_sandbox(void)
{
    ok("echo break >orders && rm orders");
    eventually("! scopeshelf ps --json | grep -q started");
}

/* A new file takes each output, because a script may leave a job behind that still writes. */
static char *order_for(const char *script)
{
    autofree char *word = text_shell_word(script);
    assert_null(strchr(script, '\n'));
    return xasprintf("rm -f status output; printf '%%s\\n' %s >orders; "
                     "until [ -e status ]; do sleep 0.01; done; cat output; exit $(cat status)",
                     word);
}

const char *within(const char *script)
{
    autofree char *order = order_for(script);
    return ok(order);
}

void fails_within(const char *script, const char *part_of_output)
{
    autofree char *order = order_for(script);
    const Result result = sh(order);
    if (result.status == 0)
        fail_msg("this succeeded in the sandbox: %s\n%s", script, result.output);
    assert_contains(result.output, part_of_output);
}

void eventually_within(const char *script)
{
    autofree char *order = order_for(script);
    eventually(order);
}
