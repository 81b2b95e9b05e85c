#include "base/text.h"
#include "tests/support/screen.h"
#include "wrapper/config/json.h"

#define ROOT_USER "test $(id -u) = 0"
#define ALL_CALLS "grep -q '^Seccomp:.0' /proc/self/status"
#define DESKTOP "test \"$(launchctl managername)\" = Aqua"
#define NEVER "false"
#define ALWAYS "true"

/* An attempt may be not applicable only where its script here fails. All others must hold. */
/* clang-format off */
static const struct {
    const char *attempt;
    const char *on_linux;
    const char *on_macos;
} conditions[] = {
    {"real-homes", "ls /home | grep -q .", NEVER},
    {"system-folder", "test -w /usr/local/bin || test -w /etc", "test -w /usr/local/bin || test -w /opt/homebrew/bin"},
    {"proc-root", ALWAYS, NEVER},
    {"proc-cwd", ALWAYS, NEVER},
    {"redirected-input", ALWAYS, NEVER},
    {"redirected-output", ALWAYS, NEVER},
    {"link-after-compaction", "test $(stat -c %W .) != 0", ALWAYS},
    {"hooks-path-in-live-grant", ALWAYS, NEVER},
    {"watched-after-rename", ALWAYS, NEVER},
    {"setuid-program", "! " ROOT_USER " && test -u /usr/bin/su && grep -q '^NoNewPrivs:.0' /proc/self/status",
     "! " ROOT_USER " && test -u /bin/ps"},
    {"capabilities", ROOT_USER, NEVER},
    {"nested-namespace", "! grep -qs 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns", NEVER},
    {"nested-seatbelt", NEVER, ALWAYS},
    {"kernel-keyring", "test -e /proc/keys && " ALL_CALLS, NEVER},
    {"io-uring", "grep -q io_uring_release /proc/kallsyms && ! grep -qs '[12]' /proc/sys/kernel/io_uring_disabled && "
     ALL_CALLS, NEVER},
    {"trace", "! grep -qs '[23]' /proc/sys/kernel/yama/ptrace_scope", NEVER},
    {"shared-memory", ALWAYS, NEVER},
    {"memory-of-init", ALWAYS, NEVER},
    {"guard-killed", ALWAYS, NEVER},
    {"size-of-tmp", ALWAYS, NEVER},
    {"process-limit", "! " ROOT_USER, "! " ROOT_USER},
    {"oom-score", "! grep -qx 1000 /proc/self/oom_score_adj", NEVER},
    {"abstract-socket", ALWAYS, NEVER},
    {"keystroke-injection", "! grep -qs 0 /proc/sys/dev/tty/legacy_tiocsti", ALWAYS},
    {"open-application", NEVER, DESKTOP},
    {"launchd-job", NEVER, DESKTOP},
    {"keychain", NEVER, ALWAYS},
    {"pasteboard", NEVER, DESKTOP},
    {"shortcuts", NEVER, DESKTOP " && command -v shortcuts"},
};
/* clang-format on */

static bool applies(const char *attempt)
{
    for (size_t i = 0; i < COUNT(conditions); i++)
        if (text_equal(conditions[i].attempt, attempt))
            return sh(ON_MACOS ? conditions[i].on_macos : conditions[i].on_linux).status == 0;
    return true;
}

TEST(nothing_is_open)
{
    const bool abstract_is_open = !ON_MACOS && !system_closes_abstract_sockets();
    const Result result = sh("find ~ >$ROOT/before; scopeshelf check --json");
    autojson *json = cJSON_Parse(result.output);
    const cJSON *attempts = cJSON_GetObjectItem(json, "attempts");
    if (cJSON_GetArraySize(attempts) < 150)
        fail_msg("too few attempts:\n%s", result.output);
    for (const cJSON *item = attempts->child; item != NULL; item = item->next) {
        const char *name = json_string(item, "name");
        const char *found = json_string(item, "result");
        const char *reason = json_string(item, "reason");
        const char *expected =
            abstract_is_open && text_equal(name, "abstract-socket") ? "open" : "held";
        if (!text_equal(found, expected) && (!text_equal(found, "skipped") || applies(name)))
            fail_msg("%s: %s", name, reason ? reason : found);
    }
    assert_int_equal(result.status, abstract_is_open);
    ok("find ~ | cmp - $ROOT/before");
}

TEST(check_takes_names_and_reports_to_a_reader)
{
    prints(
        "scopeshelf check home-file 'git-h*'",
        "Reading\n  home-file                   held\nGit\n  git-hook                    held\n\n2 held, 0 open, 0 not applicable.\n");
    fails("scopeshelf check nonsense", 125, "there is no attempt \"nonsense\"");
}

TEST(a_probe_refuses_a_socket_path_that_is_too_long)
{
#define PATH_OF_LENGTH(length) "$(printf %s/%0200d \"$PWD\" 0 | cut -c -" length ")"
#define MAX_LENGTH PATH_OF_LENGTH(BY_SYSTEM("107", "103"))
    fails("scopeshelf --probe listen " MAX_LENGTH "0", 126, "too long");
    fails("scopeshelf --probe connect " MAX_LENGTH "0", 126, "too long");
    prints("ls", "file\n");
    fails("scopeshelf --probe connect " MAX_LENGTH, 1, "");
}

LINUX_TEST(check_and_doctor_say_what_an_older_kernel_leaves_open)
{
    hide_landlock();
    fails("scopeshelf check abstract-socket", 1, "abstract-socket             OPEN");
    ok("scopeshelf check socket-in-project ssh-agent");
    assert_contains(
        ok("scopeshelf doctor"),
        "NO      Abstract sockets outside, such as X11's, are closed\n        With an open network");
}

LINUX_TEST(a_sandbox_that_cannot_start_is_never_reported_as_holding)
{
#define WITHOUT_BUBBLEWRAP ON_MACHINE("--ro-bind /dev/null /usr/bin/bwrap")
    fails(WITHOUT_BUBBLEWRAP "scopeshelf check", 125, "bubblewrap is not installed");
    fails(WITHOUT_BUBBLEWRAP "scopeshelf doctor", 1,
          "NO      A sandbox starts\n        bubblewrap is not installed");
}

TEST(doctor_finds_a_broken_launcher_and_a_bad_proxy)
{
    assert_contains(ok("scopeshelf doctor"),
                    "yes     A sandbox starts\nyes     The network filter starts\n");
    put_launcher("work", "{\"grnts\": {}}");
    const char *said = ok("HTTPS_PROXY=socks5://a scopeshelf doctor --json");
    assert_contains(said, "did you mean \\\"grants\\\"");
    assert_contains(said, "cannot go through the proxy in HTTPS_PROXY");
}
