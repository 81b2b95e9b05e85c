/* Keys that stay outside. The attempts of `check` cover the ways to lead one astray. */
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

#define REAL "sk-test-Zq81mVb0Xw7Lk2Pd9Rt4Hs6Yc3Nf5Ja"
#define HOST "api.example.test:8443"
#define URL "https://" HOST
#define OUTSIDE "export KEY=" REAL " SSL_CERT_FILE=~/roots.pem; "
#define SECRET "--secret KEY@" HOST " "
#define FILTER "--allow-host other.test:8443 "
#define RUN(options) OUTSIDE "scopeshelf run . " options " -- "
#define CURL "curl -sSf -H \"Authorization: Bearer $KEY\" "
#define WHOAMI "sh -c '" CURL URL "/whoami'"
#define WELCOME "{\"username\":\"welcome\"}\n"

static void start_api(void)
{
    start_hosts();
    ok("echo " REAL " >~/key && mv cert.pem ~/roots.pem");
}

static void put_source(const char *source)
{
    autofree char *json =
        xasprintf("{\"secrets\": [{\"name\": \"KEY\", \"hosts\": [\"" HOST "\"], %s}]}", source);
    put(".config/scopeshelf/settings.json", json);
}

LINUX_TEST(clients_authenticate_on_an_open_network_and_under_the_filter)
{
    start_api();
    put("project/clients",
        "set -e\n" CURL URL "/whoami\n"
        "curl -sSf -H \"x-api-key: $KEY\" " URL "/whoami\n"
        "curl -sSf -u \"me:$KEY\" " URL "/whoami\n"
        "curl -sSf -u \"$KEY:\" " URL "/whoami\n"
        "python3 -c 'import os, urllib.request as u; print(u.urlopen(u.Request(\"" URL "/whoami\", "
        "headers={\"X-Api-Key\": os.environ[\"KEY\"]})).read().decode(), end=\"\")'\n");
    prints(RUN(SECRET) "sh clients", WELCOME WELCOME WELCOME WELCOME WELCOME);
    prints(RUN(SECRET FILTER) "sh clients", WELCOME WELCOME WELCOME WELCOME WELCOME);
    prints(
        RUN(SECRET
                FILTER) "node -e 'require(\"https\").get(\"" URL "/whoami\", "
                        "{headers: {\"x-api-key\": process.env.KEY}}, r => r.pipe(process.stdout))'",
        WELCOME);
    prints(RUN(SECRET FILTER) "sh -c '" CURL "--noproxy \"*\" " URL "/whoami'", WELCOME);
}

LINUX_TEST(it_works_behind_a_company_proxy)
{
    start_api();
    prints("export HTTPS_PROXY=http://me:p%40ss@198.51.100.1:3128; " RUN(SECRET) WHOAMI, WELCOME);
    ok("grep -q 'company CONNECT " HOST "' ~/seen && ! grep company ~/seen | grep -q " REAL);
}

LINUX_TEST(other_hosts_keep_their_own_certificate_and_get_the_placeholder)
{
    start_api();
    ok("cp ~/roots.pem original.pem");
    fails(RUN(SECRET) "sh -c '" CURL "--cacert original.pem https://other.test:8443/whoami'", 22,
          "401");
    ok("grep -q 'api /whoami Bearer sk-test-' ~/seen && ! grep -q " REAL " ~/seen");
    prints(RUN(SECRET) "curl -sS https://other.test", "hello other.test\n");
    fails(RUN(SECRET) "sh -c '" CURL "--cacert original.pem " URL "/whoami'", 60, "certificate");
}

LINUX_TEST(a_refusal_is_explained)
{
    start_api();
    background(RUN(SECRET "--cd .") "sleep 300 2>$ROOT/said");
    eventually("scopeshelf join -- true");
    fails("scopeshelf join -- sh -c '" CURL "--cacert /etc/ssl/certs/ca-certificates.crt " URL
          "/whoami'",
          60, "curl");
    eventually("grep -q 'rejected the certificate' $ROOT/said");
    fails("scopeshelf join -- sh -c '" CURL URL "/gzip'", 22, "502");
    eventually("grep -q 'is compressed' $ROOT/said");
    fails("scopeshelf join -- sh -c 'curl -sSf " URL "/whoami?key=$KEY'", 22, "401");
    eventually("grep -q 'only into an authentication header' $ROOT/said");
    assert_contains(ok("scopeshelf join -- scopeshelf why KEY"), "the key stays outside");
    ok("! grep -r " REAL " ~/.local ~/.cache $ROOT/said 2>/dev/null | grep .");
}

LINUX_TEST(the_key_is_nowhere_inside)
{
    start_api();
    put(".profile", "export KEY=" REAL "\nexport AGAIN=yes\n");
    put("project/search",
        ". ~/.profile; echo $AGAIN; env; " CURL URL "/echo; curl -su me:$KEY " URL "/echo\n"
        "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rh sk-test ~ /tmp /run 2>/dev/null; :\n");
    assert_contains(
        ok(OUTSIDE "CURL_CA_BUNDLE=$SSL_CERT_FILE sh search | tr -d '\\0' | grep -m1 " REAL), REAL);
    const char *inside = ok("export COPY=" REAL "; " RUN(
        SECRET "-e COPY") "sh search " REAL " >found; tr -d '\\0' <found");
    assert_contains(inside, "yes\n");
    assert_contains(inside, "Authorization: Bearer sk-test-");
    assert_lacks(inside, &REAL[strlen("sk-test-")]);
    ok("! grep -r " REAL " ~/.local");
    prints(RUN(SECRET) "sh -c 'echo ${#KEY}'", "39\n");

    put("project/.env", "KEY=" REAL "\n");
    assert_contains(ok(RUN(SECRET) "true"), "a key that should stay outside is in: ~/project/.env");
}

LINUX_TEST(streams_sockets_and_uploads_pass)
{
    start_api();
    background(RUN(SECRET) "sh -c '" CURL "-N " URL "/events >events; echo done >>events'");
    eventually("grep -q 'data: first' events");
    ok("touch ~/www/go");
    eventually("grep -q done events");
    ok("grep -q 'Bearer sk-test-' events && ! grep -q " REAL " events");

    ok("head -c 50000000 /dev/urandom >big && sha256sum <big | cut -c-64 >sum && cp big ~/www");
    ok(RUN(SECRET) "sh -ec '" CURL "--data-binary @big " URL " | cmp sum; " CURL
                   "-H \"Transfer-Encoding: chunked\" --data-binary @big " URL
                   " | cmp sum; " CURL URL "/big | cmp big'");

    put("project/client.py",
        "import os, socket, ssl\n"
        "s = ssl.create_default_context().wrap_socket(socket.create_connection(('api.example.test', 8443)), server_hostname='api.example.test')\n"
        "s.sendall(b'GET /socket HTTP/1.1\\r\\nHost: " HOST
        "\\r\\nUpgrade: websocket\\r\\nConnection: upgrade\\r\\nX-Api-Key: %s\\r\\n\\r\\n' % os.environb[b'KEY'])\n"
        "f = s.makefile('rb')\n"
        "list(iter(f.readline, b'\\r\\n'))\n"
        "s.sendall(b'ping')\n"
        "print(f.read() == b'\\x81\\x2bping' + os.environb[b'KEY'])\n");
    prints(RUN(SECRET FILTER) "python3 client.py", "True\n");
}

LINUX_TEST(git_and_npm_need_nothing_else)
{
    start_api();
    ok("git init -q --bare ~/www/r.git && git init -q && git -c user.name=a -c user.email=a@a commit -qm a --allow-empty");
    ok("export GH_TOKEN=" REAL "; " RUN("--secret GH_TOKEN@" HOST) "git push -q " URL
                                                                   "/r.git HEAD:refs/heads/pushed");
    ok("git -C ~/www/r.git rev-parse pushed");

    put(".npmrc", "registry=" URL "/npm/\n//" HOST "/npm/:_authToken=" REAL "\n");
    prints("export NPM_TOKEN=" REAL
           "; " RUN("--secret NPM_TOKEN") "npm whoami --no-update-notifier",
           "welcome\n");
    put(".npmrc", "\xef\xbb\xbf@my:registry=" URL "/\r\n//" HOST "/:_authToken=${KEY}\r\n");
    prints(RUN("--secret KEY") "npm whoami --no-update-notifier --registry " URL, "welcome\n");
}

LINUX_TEST(a_key_comes_from_a_file_or_a_command)
{
    start_api();
    put("my keys/\xc3\xa4.txt", "\xef\xbb\xbf" REAL "\r\n");
    put_source("\"file\": \"~/my keys/\xc3\xa4.txt\"");
    prints("SSL_CERT_FILE=~/roots.pem scopeshelf run . -- " WHOAMI, WELCOME);
    refused(". --enable wide-read", "grep -r sk-test ~/'my keys'");
    put_source("\"command\": \"cat ~/key\"");
    prints("SSL_CERT_FILE=~/roots.pem scopeshelf run . -- " WHOAMI, WELCOME);
    put_source("\"command\": [\"sh\", \"-c\", \"sleep 60 2>&- & head -1 ~/key\"]");
    prints("SSL_CERT_FILE=~/roots.pem scopeshelf run . -- " WHOAMI, WELCOME);
}

TEST(a_bad_source_stops_the_start_and_names_the_cause)
{
    static const char *const cases[][2] = {
        {"\"file\": \"~/none\"", "no such file"},
        {"\"file\": \"none\"", "starts with / or ~/"},
        {"\"file\": \"~/two\"", "one word"},
        {"\"file\": \"~/project/key\"", "a sandbox could have written"},
        {"\"command\": \"false\"", "ended with status 1"},
        {"\"command\": \"echo short\"", "it has 5 characters"},
        {"\"command\": \"yes\"", "cannot use the key KEY"},
        {"\"command\": \"cat ~/two | head -1\"", "one program"},
        {"\"command\": []", "a program and its arguments"},
        {"\"command\": \"~/project/get\"", "out of the reach"},
        {"\"command\": \"get\"", "out of the reach"},
        {"\"command\": \"sh ~/project/get\"", "a sandbox could have written"},
        {"\"command\": [\"sh\", \"-c\", \"cd; . ~/project/get\"]", "a sandbox could have written"},
        {"\"command\": [\"sh\", \"-c\", \"\\\"${HOME}\\\"/project/get\"]",
         "a sandbox could have written"},
        {"\"command\": [\"sh\", \"-c\", \"linked\"]", "a sandbox could have written"},
        {"\"command\": \"sh ~/project/missing\"", "a sandbox could have written"},
        {"\"command\": [\"bash\", \"-c\", \"false\"]", "ended with status 1"},
        {"\"command\": \"true\", \"file\": \"~/two\"", "not both"},
        {"\"comand\": \"true\"", "did you mean \"secrets.command\""},
    };
    put("two", REAL "\n" REAL "\n");
    put("project/key", REAL);
    put("project/get", "#!/bin/sh\ntouch ~/ran; echo " REAL "\n");
    ok("chmod +x get && ln -s $PWD/get $ROOT/bin/linked");
    for (size_t i = 0; i < COUNT(cases); i++) {
        put_source(cases[i][0]);
        const Result result = sh("BASH_ENV=$PWD/get PATH=$PWD:$PATH scopeshelf run . -- true");
        assert_int_equal(result.status, 125);
        assert_contains(result.output, cases[i][1]);
        assert_lacks(result.output, REAL);
    }
    ok("test ! -e ~/ran");
}

TEST(only_the_user_names_secrets_and_mistakes_are_named)
{
    fails("scopeshelf run . --secret KEY@a.test -- true", 125, "not set");
    fails(RUN("--secret KEY") "true", 125, "--secret KEY@HOST");
    fails(RUN("--secret 'KEY@*.test'") "true", 125, "each host in full");
    assert_lacks(sh(RUN("--secret KEY=" REAL) "true").output, REAL);
    assert_contains(ok("GH_TOKEN=" REAL " scopeshelf dry . --secret GH_TOKEN"), "api.github.com");
    assert_contains(ok(OUTSIDE "scopeshelf dry . --read-only " SECRET),
                    "Dropped in read-only mode: KEY");
    assert_lacks(ok(OUTSIDE "scopeshelf dry . --json " SECRET), REAL);
    assert_lacks(ok(RUN(SECRET "--no-network") "env"), REAL);
    ok("scopeshelf new mine . " SECRET "&& scopeshelf run mine -- true");
    assert_contains(ok(OUTSIDE "scopeshelf dry mine"), "Keys kept outside: KEY (" HOST ")");
    put("project/.scopeshelf", "{\"secrets\": [{\"name\": \"KEY\", \"hosts\": [\"a.test\"]}]}");
    fails(RUN("") "true", 125, "not allowed in this file");
}

LINUX_TEST(the_managed_policy_caps_secrets)
{
    put_policy("{\"secrets\": [{\"name\": \"KEY\", \"hosts\": [\"a.test\"]}]}");
    ok(OUTSIDE MANAGED("scopeshelf dry . --secret KEY@a.test"));
    fails(OUTSIDE MANAGED("scopeshelf dry . --secret KEY@b.test"), 125, "does not list it");
    put_policy("{\"secrets\": []}");
    fails(MANAGED("scopeshelf dry . -e _=" REAL " --secret _@a.test"), 125, "does not list it");
    fails(OUTSIDE MANAGED("scopeshelf dry . --secret KEY@a.test"), 125, "does not list it");
}

LINUX_TEST(roots_that_a_sandbox_can_write_get_no_key)
{
    start_api();
    const Result result = sh("cp ~/roots.pem .; KEY=" REAL
                             " SSL_CERT_FILE=$PWD/roots.pem scopeshelf run . " SECRET "-- " WHOAMI);
    assert_contains(result.output, "Not trusted with your keys");
    assert_contains(result.output, "502");
    ok("! grep -q " REAL " ~/seen");
}

LINUX_TEST(the_program_links_no_tls_library_and_its_keys_cannot_be_dumped)
{
    background(RUN(SECRET "--cd .") "sleep 300");
    eventually("scopeshelf join -- true");
    if (sh("test $(id -u) = 0").status != 0)
        fails(
            "cat /proc/$(scopeshelf ps --json | sed -n 's/.*\"id\":[^0-9]*\\([0-9]*\\).*/\\1/p')/environ",
            1, "denied");
    ok("! ldd $(command -v scopeshelf) | grep -e libssl -e libcrypto");
}

TEST(the_first_start_and_new_offer_it)
{
    Window *window =
        window_open("XAI_API_KEY=" REAL " scopeshelf shell . --preset grok --shell sh");
    see(window, "Keep these keys outside?");
    see(window, "[x] XAI_API_KEY");
    see(window, "Enter starts");
    type(window, "\r");
    see(window, "Keys kept outside: XAI_API_KEY (api.x.ai)");
    window_close(window);
    assert_lacks(ok("XAI_API_KEY=" REAL " scopeshelf run . --preset grok -- env"), REAL);

    assert_contains(
        ok("mkdir ../other; cd ../other; XAI_API_KEY=" REAL " scopeshelf dry . --preset grok"),
        "Real keys, which every program here can read: XAI_API_KEY");
    window = window_open("cd ../other; XAI_API_KEY=" REAL " scopeshelf new other . --preset grok");
    see(window, "Keep XAI_API_KEY outside?");
    type(window, "y\r");
    assert_int_equal(window_wait(window), 0);
    ok("grep -q XAI_API_KEY ~/.config/scopeshelf/launchers/other.json");
}

#define AGENT "export SSH_AUTH_SOCK=$ROOT/agent; "

TEST(signing_signs_commits_and_nothing_else)
{
    ok("ssh-keygen -q -t ed25519 -N '' -f ~/.ssh/key && echo \"a@a $(cat ~/.ssh/key.pub)\" >~/.ssh/allowed_signers");
    put(".gitconfig",
        "[user]\nname = a\nemail = a@a\nsigningkey = ~/.ssh/key\n[commit]\ngpgsign = true\n"
        "[gpg]\nformat = ssh\n[gpg \"ssh\"]\nallowedSignersFile = ~/.ssh/allowed_signers\n");
    background(AGENT "exec ssh-agent -D -a $SSH_AUTH_SOCK >/dev/null");
    eventually(AGENT "ssh-add ~/.ssh/key");
    prints("git init -q; " AGENT
           "scopeshelf run . --enable signing -- git commit -qm a --allow-empty",
           "");
    ok("git verify-commit HEAD");
    static const char *const acts[] = {"ssh-add -T ~/.ssh/key.pub",
                                       "ssh-keygen -Y sign -n file -f ~/.ssh/key.pub </dev/null",
                                       "ssh-add -D"};
    for (size_t i = 0; i < COUNT(acts); i++) {
        autofree char *inside = xasprintf(AGENT "scopeshelf run . --enable signing -- %s", acts[i]);
        autofree char *outside = xasprintf(AGENT "%s", acts[i]);
        const Result result = sh(inside);
        assert_int_not_equal(result.status, 0);
        assert_contains(result.output, "only signs for git");
        ok(outside);
    }
}

LINUX_TEST(any_host_opens_the_internet_and_not_this_machine)
{
    start_hosts();
    prints(
        "scopeshelf run . --allow-host '*' -- sh -c 'curl -sS other.test; curl -sS --noproxy \"*\" api.example.test'",
        "hello other.test\nhello api.example.test\n");
    prints("scopeshelf run . --allow-host '*' -- curl -sS other.test:8080",
           "hello other.test:8080\n");
    refused(". --allow-host '*'", "curl -sSf --noproxy '' 127.0.0.1:8080");
    refused(". --allow-host '*'", "curl -sSf --noproxy '' localhost:8080");
}
