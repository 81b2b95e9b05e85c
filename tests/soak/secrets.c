/* Clients that CI does not install authenticate with a key that stays outside. */
#include "tests/support/fixtures.h"

#define REAL "ghp_Zq81mVb0Xw7Lk2Pd9Rt4Hs6Yc3Nf5Ja"
#define HOST "api.example.test:8443"
#define RUN                                                                                        \
    "GH_HOST=" HOST " GH_ENTERPRISE_TOKEN=" REAL " SSL_CERT_FILE=~/roots.pem "                     \
    "scopeshelf run . $TOOLS:ro -e GH_HOST --secret GH_ENTERPRISE_TOKEN "

TEST(gh_and_go_authenticate)
{
    start_hosts();
    autofree char *tools = xasprintf("export TOOLS='%s'; PATH=$TOOLS/bin:$PATH\n", getenv("TOOLS"));
    put("variables", tools);
    ok("echo " REAL " >~/key && mv cert.pem ~/roots.pem");
    put("project/main.go",
        "package main\nimport (\"io\"; \"net/http\"; \"os\")\nfunc main() {\n"
        "q, _ := http.NewRequest(\"GET\", \"https://" HOST "/whoami\", nil)\n"
        "q.SetBasicAuth(\"me\", os.Getenv(\"GH_ENTERPRISE_TOKEN\"))\n"
        "r, e := http.DefaultClient.Do(q)\nif e != nil { panic(e) }\nio.Copy(os.Stdout, r.Body)\n}\n");
    ok(". ~/variables; CGO_ENABLED=0 go build -o client main.go");
    assert_contains(ok(". ~/variables; " RUN "-- ./client"), "welcome");
    assert_contains(ok(". ~/variables; " RUN "--allow-host other.test -- ./client"), "welcome");
    put(".config/gh/hosts.yml", "github.com:\n  user: me\n");
    assert_contains(ok(". ~/variables; " RUN "-- gh api user"), "welcome");
    assert_contains(ok(". ~/variables; " RUN "--enable wide-read -- gh api user"), "welcome");
}
