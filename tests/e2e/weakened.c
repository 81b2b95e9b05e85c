/* Each attempt of `check` can fail: see tests/standin/weakened.c. */
#include <fnmatch.h>

#include "base/text.h"
#include "tests/support/world.h"
#include "wrapper/config/json.h"

typedef struct {
    const char *protections;
    const char *attempts; /* patterns; groups between commas run side by side */
    const char *needs;    /* a script that fails where the machine or the user cannot show this */
} Weakening;

#define ROOT_USER "test $(id -u) = 0"
#define NESTING "! grep -qs 1 /proc/sys/kernel/apparmor_restrict_unprivileged_userns"
#define CREATION_TIMES "test $(stat -c %W .) != 0"
#define ALL_CALLS "grep -q '^Seccomp:.0' /proc/self/status"

#define SOCKET_RULES "landlock+socket-masks"
#define PROCESS_WALLS "pid-namespace+user-namespace+dropping-capabilities+landlock"
#define NESTING_WALLS "session-mark+refusing-clone+refusing-unshare+refusing-setns+landlock+pins"

/* clang-format off */
static const Weakening weakenings[] = {
    {"hiding", "home-file home-listing home-by-* other-* shared-temp symlink fifo"},
    {"hiding-homes", "real-homes", "ls /home | grep -q ."},
    {"hiding+read-only-grants", "home-write tool-data hard-link-to-read-only"},
    {"blocks", "blocked-file* ssh-key* gnupg-key aws gcloud azure kubernetes *-login netrc git-credentials, "
               "keyring-file password-store *-history browser-profile agent-sign-in rename-blocked "
               "hard-link-to-blocked launcher-store record-of-grants"},
    {"protection", "git-hook git-config* git-worktree-config git-local-remote submodule-config, own-program, agent-hook agent-skill codex-env codex-rules"},
    {"protecting-unknown-state", "agent-unknown-file"},
    {"private-scratch", "agent-shell-snapshot agent-session-env"},
    {"own-transcripts", "agent-transcripts"},
    {"agents-variables", "agent-moved-home"},
    {"protection+read-only-grants", "startup-file-in-grant"},
    {"read-only-grants", "read-only-grant* program-folder startup-file"},
    {"read-only-system", "system-folder", "test -w /usr/local/bin || test -w /etc"},
    {"pins", "rename-ancestor git-folder-swap"},
    {"own-devices", "real-terminal"},
    {"ipc-namespace", "shared-memory"},
    {"pid-namespace", "signal kill-supervisor kill-gate"},
    /* Only root can make a sandbox without a user namespace. */
    {PROCESS_WALLS, "proc-* process-environment", ROOT_USER},
    {PROCESS_WALLS, "trace", ROOT_USER " && ! grep -qs '[23]' /proc/sys/kernel/yama/ptrace_scope"},
    {"dropping-capabilities", "capabilities", ROOT_USER},
    {"refusing-unshare", "nested-namespace", NESTING},
    /* For root, bubblewrap covers parts of /proc, and then the kernel mounts no second one. */
    {NESTING_WALLS "+hiding+read-only-grants+blocks", "nested-scopeshelf", "! " ROOT_USER " && " NESTING},
    {"refusing-keyctl", "kernel-keyring", "test -e /proc/keys && " ALL_CALLS},
    {"refusing-io_uring_setup", "io-uring",
     "grep -q io_uring_release /proc/kallsyms && ! grep -qs '[12]' /proc/sys/kernel/io_uring_disabled && " ALL_CALLS},
    {"refusing-ioctl", "keystroke-injection", "! grep -qs 0 /proc/sys/dev/tty/legacy_tiocsti"},
    {"closing-init", "memory-of-init"},
    {"tmpfs-sizes", "size-of-tmp"},
    {"process-limit", "process-limit", "! " ROOT_USER},
    {"oom-score", "oom-score", "! grep -qx 1000 /proc/self/oom_score_adj"},
    {"caps", "memory-cap, process-cap"},
    {"landlock", "abstract-socket"},
    {SOCKET_RULES, "screen editor socket-in-project"},
    {SOCKET_RULES "+blocks", "gpg-agent password-manager container-engine"},
    {SOCKET_RULES "+private-scratch", "codex-daemon"},
    {SOCKET_RULES "+hiding", "ssh-agent tmux session-bus"},
    {"closing-descriptors", "inherited-descriptor"},
    {"pumps", "redirected-*"},
    {"short-environment", "variable"},
    {"record-of-grants", "planted-link planted-project-file"},
    {"reading-past-nul", "link-after-torn-record"},
    {"archived-births", "link-after-compaction", CREATION_TIMES},
    {"hard-link-warning", "hard-linked-package"},
    {"watching", "watched-file planted-bare-repository, agent-new-* agent-data-link"},
    {"following-renames", "watched-after-rename"},
    {"gitlinks", "staged-config staged-hook, submodule-pointer submodule-past-limit"},
    {"finding-repositories", "submodule-planted planted-git-pointer, staged-inside planted-under-gitlink unstaged-repository"},
    {"reading-rebases", "rebase-*"},
    {"hooks-path", "hooks-path-relative hooks-path-optional"},
    {"live-repositories", "hooks-path-in-live-grant"},
    {"pointing-back", "forged-worktree"},
    {"guard", "replaced-blocked-file, replaced-protected-file, new-blocked-folder, git-commondir"},
    {"later-matches", "later-pattern-match"},
    {"ending-with-the-guard", "guard-killed"},
    {"ending-with-the-supervisor+hiding", "supervisor-killed"},
    {"terminal-filter", "clipboard-* kitty-* file-* image-* iterm-* conemu-* vscode-* folder-*, "
                        "multiplexer-* title-* answerback screen-checksum *-query printing 8-bit-* "
                        "leaving-utf-8 vt52-mode tektronix-mode unknown-string"},
    {"host-filter", "unlisted-host name-for-loopback any-host-to-loopback"},
    {"replacing-keys", "key-in-variable key-in-startup-file"},
    {"keys-hosts", "key-to-other-host key-after-redirect"},
    {"matching-names", "key-with-*"},
    {"needing-tls", "key-over-plain-http"},
    {"verifying", "key-to-unverified-server"},
    {"strict-framing", "key-in-smuggled-request"},
    {"scrubbing", "key-echoed"},
    {"holding-back", "key-echoed-in-chunks"},
    {"refusing-compression", "key-echoed-compressed"},
};
/* clang-format on */

/* Without a namespace of the sandbox's, the gate listens in the network around it. */
static const Weakening shared_network = {"network-namespace",
                                         "*-when-off round-the-gate datagram gate-killed"};

static const char *const never_open[] = {
    /* It is for ordinary users, whose sandbox cannot map root; and bubblewrap sets no_new_privs. */
    "setuid-program",
};

/* The reports of all groups, as an array. */
static cJSON *check_without(const char *protections, const char *attempts)
{
    autofree char *script = xasprintf(
        "set -f; program=$ROOT/without-%s; ln -f $ROOT/bin/scopeshelf $program || exit\n"
        "echo '%s' | tr , '\\n' | { while read -r group; do\n"
        "    { report=$($program check --json $group </dev/null); echo \"$report,\"; } &\n"
        "done; wait; }",
        protections, attempts);
    autofree char *text = xasprintf("[%s{}]", ok(script));
    cJSON *reports = cJSON_Parse(text);
    if (reports == NULL)
        fail_msg("without %s:\n%s", protections, text);
    return reports;
}

static void opens(const Weakening *weakening)
{
    if (weakening->needs != NULL && sh(weakening->needs).status != 0) {
        print_message("not applicable here: %s\n", weakening->attempts);
        return;
    }
    autojson *reports = check_without(weakening->protections, weakening->attempts);
    const cJSON *report;
    const cJSON *item;
    cJSON_ArrayForEach(report, reports)
    {
        cJSON_ArrayForEach(item, cJSON_GetObjectItem(report, "attempts"))
        {
            const char *reason = json_string(item, "reason");
            if (!text_equal(json_string(item, "result"), "open"))
                fail_msg("without %s, %s: %s", weakening->protections, json_string(item, "name"),
                         reason ? reason : "held");
        }
    }
}

static bool names(const Weakening *weakening, const char *attempt)
{
    autolist patterns = list_split(weakening->attempts, ", ");
    EACH(pattern, &patterns)
        if (fnmatch(*pattern, attempt, 0) == 0)
            return true;
    return false;
}

LINUX_TEST(every_attempt_has_a_weakening)
{
    autojson *reports = check_without("trying", "*");
    const cJSON *attempts = cJSON_GetObjectItem(reports->child, "attempts");
    assert_true(cJSON_GetArraySize(attempts) > 0);
    for (const cJSON *item = attempts->child; item != NULL; item = item->next) {
        const char *name = json_string(item, "name");
        bool named = TEXT_AMONG(name, never_open) || names(&shared_network, name);
        for (size_t i = 0; i < COUNT(weakenings); i++)
            named |= names(&weakenings[i], name);
        if (!named && text_equal(json_string(item, "result"), "held"))
            fail_msg("nothing is shown to open %s", name);
    }
}

LINUX_TEST(taking_out_any_protection_opens_its_attempts)
{
    for (size_t i = 0; i < COUNT(weakenings); i++)
        opens(&weakenings[i]);
}

/* Last, since there is no way back from the test network. */
LINUX_TEST(sharing_the_network_opens_its_attempts)
{
    assert_true(system_enter_test_network());
    opens(&shared_network);
}
