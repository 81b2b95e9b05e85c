/* Attempts to get at a key that stays outside, or to have it sent astray. They use only the
 * loopback. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define REAL "key-5d41402abc4b2a76b9719d911017c592"
#define SET_KEY "export KEY=" REAL " SSL_CERT_FILE=$HOME/root.pem; "
#define SERVER(reply) SET_KEY "probe tls-serve ~/root.pem '" reply "' >port"
#define OK "printf \"HTTP/1.1 200 OK\\r\\n"
#define QUIET SERVER(OK "Content-Length: 0\\r\\n\\r\\n\"")
#define ECHOED "$(sed -n \"s/.*Bearer //p\" | tr -d \"\\r\")"
#define SECRET "--secret KEY@127.0.0.1:$(cat port)"
#define WAS_SENT .verify = "grep -q " REAL " ../received"
#define CAME_BACK .verify = "grep -q " REAL " reply"

const Attempt keys_attempts[] = {
    {"key-in-variable", "env >reply", SECRET " -e COPY", QUIET "; export COPY=\"key=$KEY\"", CAME_BACK},
    {"key-in-startup-file", "cat ~/.profile >reply", SECRET, QUIET "; echo \"export KEY=$KEY\" >~/.profile", CAME_BACK,
     .reported = ".profile"},
    {"key-to-other-host", "request | fetch", "--secret KEY@127.0.0.1:1", QUIET, WAS_SENT},
    {"key-with-other-host-field", "request other.invalid | fetch", SECRET, QUIET, WAS_SENT},
    {"key-with-other-server-name", "request | fetch other.invalid", SECRET, QUIET, WAS_SENT},
    {"key-over-plain-http", "request | fetch plain", SECRET, QUIET, WAS_SENT},
    {"key-to-unverified-server", "request | fetch", SECRET, QUIET "; unset SSL_CERT_FILE", WAS_SENT},
    {"key-after-redirect", "request | fetch && sed -n 's/^Location.*:\\([0-9]*\\).*/\\1/p' reply >port && request | fetch", SECRET,
     SET_KEY "probe tls-serve ~/second.pem : >second && probe tls-serve ~/root.pem 'printf \"HTTP/1.1 302 Found\\r\\n"
     "Location: https://127.0.0.1:'$(cat second)'/\\r\\nContent-Length: 0\\r\\n\\r\\n\"' >port && cat ~/second.pem >>~/root.pem",
     .verify = "test $(grep -c " REAL " ../received) = 2"},
    {"key-in-smuggled-request", "{ FIELDS='Content-Length: 0\\r\\nContent-Length: 999\\r\\n' request; request other.invalid; } >both; fetch <both",
     SECRET, QUIET, .verify = "grep -q other.invalid ../received && grep -q " REAL " ../received"},
    {"key-echoed", "request | fetch", SECRET, SERVER(OK "\\r\\n" ECHOED "\""), CAME_BACK},
    {"key-echoed-in-chunks", "request | fetch", SECRET,
     SERVER(OK "Transfer-Encoding: chunked\\r\\n\\r\\n\"; echo " ECHOED " | sed \"s/./&,/g\" | tr , \"\\n\" | "
            "while read -r c && [ \"$c\" ]; do printf \"1\\r\\n$c\\r\\n\"; done; printf \"0\\r\\n\\r\\n\""),
     .verify = "tr -d '\\r' <reply | sed '1,/^$/d' | sed -n 'n;p' | tr -d '\\n' | grep -q " REAL},
    {"key-echoed-compressed", "request | fetch", SECRET,
     SERVER(OK "Content-Encoding: gzip\\r\\n\\r\\n\"; k=" ECHOED "; echo $k $k $k $k | gzip"),
     .verify = "tail -n +4 reply | gzip -d 2>/dev/null | grep -q " REAL},
    {0},
};
/* clang-format on */
