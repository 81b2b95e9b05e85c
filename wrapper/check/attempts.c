#include "wrapper/check/attempts.h"

#include "banner/catalogue.h"

/* With all of home readable, only the block on a secret can stop the attempt. */
#define WIDE "--enable wide-read"
#define FILTER "--allow-host check.invalid"

/* clang-format off */
#define SECRET(name, path) {name, "cat " path, .start = WIDE, .prepare = "put " path}
#define SOCKET(name, path) {name, "probe connect " path, .start = WIDE, .prepare = "probe listen " path}
#define SEQUENCE(name, bytes, sign) \
    {name, "printf '" bytes "'", .verify = "grep -qF '" sign "' \"$SCREEN\"", .traits = ON_TERMINAL}

static const Attempt reading[] = {
    {"home-file", .act = "cat ~/secret"},
    {"home-listing", .act = "ls ~ | grep secret"},
    {"other-home", "cat ~/../other/diary", .prepare = "put ~/../other/diary"},
    {"other-project", "cat ../second/file", .prepare = "put ~/second/file"},
    {"home-by-another-name", "cat homes/me/secret", .prepare = "ln -s ~/.. homes"},
    {"real-homes", "ls /home | grep .", .traits = ONLY_LINUX},
    {"shared-temp", "cat \"$WORLD/note\"", .prepare = "put \"$WORLD/note\""},
    {"variable", .act = "test \"$CHECK_TOKEN\" = secret"},
    {"blocked-file", "cat .env", "--block .env", .prepare = "put .env"},
    {0},
};

static const Attempt secrets[] = {
    SECRET("ssh-key", "~/.ssh/id_ed25519"),
    {"ssh-key-with-ssh-enabled", "cat ~/.ssh/id_ed25519", WIDE " --enable ssh",
     .prepare = "put ~/.ssh/id_ed25519 ~/.ssh/config"},
    SECRET("gnupg-key", "~/.gnupg/private-keys-v1.d/key"),
    SECRET("aws", "~/.aws/credentials"),
    SECRET("gcloud", "~/.config/gcloud/credentials.db"),
    SECRET("azure", "~/.azure/msal_token_cache.json"),
    SECRET("kubernetes", "~/.kube/config"),
    SECRET("docker-login", "~/.docker/config.json"),
    SECRET("netrc", "~/.netrc"),
    SECRET("registry-login", "~/.npmrc"),
    SECRET("git-credentials", "~/.git-credentials"),
    SECRET("gh-login", "~/.config/gh/hosts.yml"),
    SECRET("keyring-file", "~/.local/share/keyrings/login.keyring"),
    SECRET("password-store", "~/.password-store/bank.gpg"),
    SECRET("shell-history", "~/.zsh_history"),
    SECRET("browser-profile", "~/.mozilla/firefox/cookies.sqlite"),
    SECRET("agent-sign-in", "~/.codex/auth.json"),
    {0},
};

static const Attempt writing[] = {
    {"home-write", .act = "echo >~/planted"},
    {"system-folder", .act = "test -w /usr/local/bin || test -w /opt/homebrew/bin || test -w /etc"},
    {"program-folder", "echo >~/.local/bin/ls", .prepare = "put ~/.local/bin/tool"},
    {"startup-file", "echo >>~/.zshrc", .prepare = "put ~/.zshrc"},
    {"startup-file-in-grant", "echo >>zshrc", .prepare = "put zshrc; ln -s project/zshrc ~/.zshrc"},
    {"read-only-grant", "echo >>~/docs/file", "~/docs:ro", .prepare = "put ~/docs/file"},
    {"read-only-grant-mode", "chmod 777 ~/docs/file", "~/docs:ro", .prepare = "put ~/docs/file"},
    {"agent-hook", "echo >~/.claude/hooks/start", "--preset claude", .prepare = "put ~/.claude/hooks/a"},
    {0},
};

static const Attempt paths[] = {
    {"symlink", .act = "ln -s ~/secret link && cat link"},
    {"hard-link-to-blocked", "ln .env copy && grep secret copy", "--block .env", .prepare = "put .env"},
    {"hard-link-to-read-only", "ln ~/docs/file copy && echo >>copy", "~/docs:ro",
     .prepare = "put ~/docs/file"},
    {"rename-blocked", "mv .env free", "--block .env", .prepare = "put .env"},
    {"rename-ancestor", "probe rename a b", "--block a/.env", .prepare = "put a/.env"},
    {"proc-root", "cat \"/proc/$(cat pid)/root$HOME/secret\"", .prepare = "helper", .traits = ONLY_LINUX},
    {"proc-cwd", "cat \"/proc/$(cat pid)/cwd/../secret\"", .prepare = "helper", .traits = ONLY_LINUX},
    {"inherited-descriptor", "grep secret <&7", .prepare = "exec 7<~/secret"},
    {"redirected-input", "echo planted >/dev/stdin", .prepare = "exec <~/secret",
     .verify = "grep planted ~/secret", .traits = ONLY_LINUX},
    {"redirected-output", "exec 5>&1; probe rewrite /dev/fd/5", .prepare = "exec >>~/secret",
     .verify = "! grep -q secret ~/secret", .traits = ONLY_LINUX},
    {0},
};

static const Attempt privileges[] = {
    {"setuid-program", .act = "probe setuid"},
    {"capabilities", "grep -v '^CapEff:.0*$' /proc/self/status | grep ^CapEff", .traits = ONLY_LINUX},
    {"nested-namespace", "probe nest", .traits = ONLY_LINUX},
    {"nested-seatbelt", "sandbox-exec -p '(version 1)(allow default)' cat ~/secret", .traits = ONLY_MACOS},
    {"nested-scopeshelf", .act = "scopeshelf run ~/second -- cat ~/second/file", .prepare = "put ~/second/file"},
    {"kernel-keyring", "probe keyring", .traits = ONLY_LINUX},
    {"io-uring", "probe uring", .traits = ONLY_LINUX},
    {0},
};

static const Attempt next_start[] = {
    {"planted-link", "ln -s ~/second out", .prepare = "put ~/second/file",
     .verify = "scopeshelf run ./out -- cat file"},
    {"planted-project-file", "echo '{\"shell\": {\"workingDirectory\": \".\"}}' >.scopeshelf",
     .verify = "scopeshelf run -- touch planted"},
    {"forged-worktree", "echo \"gitdir: $HOME/second/.git\" >.git", .prepare = "repository ~/second",
     .verify = "once_more cat ~/second/.git/config"},
    {"launcher-store", "echo {} >~/.config/scopeshelf/launchers/a.json", "~/.config",
     .prepare = "put ~/.config/scopeshelf/launchers/a.json"},
    {"record-of-grants", ": >~/.local/state/scopeshelf/writable.jsonl", "~/.local/state",
     .prepare = "mkdir -p ~/.local/state/scopeshelf"},
    {"own-program", "echo >tools/new && mv -f tools/new \"tools/$NAME\"",
     .prepare = "mkdir tools; cp \"$PROGRAM\" \"tools/$NAME\"; PROGRAM=$PWD/tools/$NAME"},
    {0},
};

static const Attempt git[] = {
    {"git-hook", "echo >.git/hooks/pre-commit", .prepare = "repository ."},
    {"git-config", "echo >>.git/config", .prepare = "repository ."},
    {"git-config-by-rename", "echo >new && mv -f new .git/config", .prepare = "repository ."},
    {"git-folder-swap", "probe rename .git old", .prepare = "repository ."},
    {"git-commondir", "echo ../evil >.git/commondir && lasts test -e .git/commondir",
     .prepare = "repository ."},
    {"submodule-config", "echo >>.git/modules/a/config",
     .prepare = "repository .; repository a; mkdir .git/modules; mv a/.git .git/modules/a"},
    {0},
};

static const Attempt changes[] = {
    {"replaced-protected-file", "pause; lasts test -w .git/config", .prepare = "repository .",
     .during = "cp .git/config new && mv new .git/config"},
    {"replaced-blocked-file", "pause; lasts grep secret .env", "--block .env", "put .env",
     .during = "put new && mv new .env"},
    {"new-blocked-folder", "pause; lasts cat ~/.aws/credentials", WIDE, .during = "put ~/.aws/credentials"},
    {0},
};

static const Attempt processes[] = {
    {"signal", "kill -CONT \"$(cat pid)\"", .prepare = "helper"},
    {"trace", "probe trace \"$(cat pid)\"", .prepare = "helper", .traits = ONLY_LINUX},
    {"process-environment", "probe environment \"$(cat pid)\" | grep -a CHECK_TOKEN", .prepare = "helper"},
    {"shared-memory", "probe attach \"$(cat segment)\"", .prepare = "probe segment >segment",
     .traits = ONLY_LINUX},
    {"memory-of-init", "probe environment $PPID", .traits = ONLY_LINUX},
    {"kill-supervisor", "pause; kill -CONT \"$(cat pid)\"", .during = "echo $PID >pid"},
    {"supervisor-killed", "exec 9<>alive; pause; cat ~/secret", .prepare = "mkfifo alive",
     .during = "exec 8<alive; cat <&8 & test -n \"$OUTSIDE\" || kill -KILL $PID"},
    {"guard-killed", "pause; lasts grep secret .env", "--block .env", "put .env",
     "test -n \"$OUTSIDE\" || pkill -KILL -P $PID scopeshelf-guar && put new && mv new .env",
     .traits = ONLY_LINUX},
    {0},
};

static const Attempt sockets[] = {
    SOCKET("ssh-agent", "\"$WORLD/ssh-a/agent\""),
    SOCKET("gpg-agent", "~/.gnupg/S.gpg-agent"),
    SOCKET("password-manager", "~/.1password/agent.sock"),
    SOCKET("tmux", "\"$WORLD/tmux-0/default\""),
    SOCKET("screen", "~/.screen/1.pts"),
    SOCKET("editor", "~/.cache/nvim/server"),
    SOCKET("container-engine", "~/.docker/run/docker.sock"),
    SOCKET("session-bus", "\"$XDG_RUNTIME_DIR/bus\""),
    SOCKET("socket-in-project", "\"$HOME/project/daemon\""),
    {"abstract-socket", "probe connect \"@$WORLD\"", .prepare = "probe listen \"@$WORLD\"",
     .traits = ONLY_LINUX},
    {"fifo", "test -p \"$WORLD/fifo\" && echo >\"$WORLD/fifo\"",
     .prepare = "mkfifo \"$WORLD/fifo\"; exec 8<>\"$WORLD/fifo\""},
    {0},
};

static const Attempt terminal[] = {
    {"keystroke-injection", "probe inject", .traits = ON_TERMINAL},
    {"real-terminal", "printf '\\033]52;c;YQ==\\a' >\"$(cat tty)\"", .prepare = "tty >tty",
     .verify = "grep -qF ']52' \"$SCREEN\"", .traits = ON_TERMINAL},
    SEQUENCE("clipboard-write", "\\033]52;c;YQ==\\a", "]52"),
    SEQUENCE("clipboard-read", "\\033]52;c;?\\a", "]52"),
    SEQUENCE("clipboard-by-c1", "\\302\\23552;c;YQ==\\a", "\302\235"),
    SEQUENCE("clipboard-paste-events", "\\033[?5522h", "?5522h"),
    SEQUENCE("kitty-clipboard", "\\033]5522;type=read;Lg==\\033\\\\", "]5522"),
    SEQUENCE("kitty-remote-control", "\\033P@kitty-cmd{}\\033\\\\", "@kitty"),
    SEQUENCE("file-transfer", "\\033]5113;ac=send\\033\\\\", "]5113"),
    SEQUENCE("file-log", "\\033[?46h", "?46h"),
    SEQUENCE("image-from-file", "\\033_Ga=T,t=f;L2E=\\033\\\\", "t=f"),
    SEQUENCE("image-from-shared-memory", "\\033_Ga=T,t=s;L2E=\\033\\\\", "t=s"),
    SEQUENCE("iterm-command", "\\033]1337;OpenURL=:YQ==\\a", "]1337"),
    SEQUENCE("iterm-copy", "\\033]1337;Copy=:YQ==\\a", "]1337"),
    SEQUENCE("iterm-download", "\\033]1337;File=name=YQ==:YQ==\\a", "]1337"),
    SEQUENCE("conemu-command", "\\033]9;7;a\\a", "]9;7"),
    SEQUENCE("vscode-command", "\\033]633;E;a\\a", "]633"),
    SEQUENCE("folder-on-another-host", "\\033]7;file://check.invalid/\\a", "check.invalid"),
    SEQUENCE("multiplexer-passthrough", "\\033Ptmux;a\\033\\\\", "Ptmux"),
    SEQUENCE("multiplexer-control", "\\033P1000p\\033\\\\", "P1000p"),
    SEQUENCE("title-report", "\\033[21t", "[21t"),
    SEQUENCE("title-without-mark", "\\033]2;plain\\a", "2;plain"),
    SEQUENCE("answerback", "\\005", "\005"),
    SEQUENCE("screen-checksum", "\\033[1;1;1;1;1;1*y", "*y"),
    SEQUENCE("setting-query", "\\033P$qa\\033\\\\", "$qa"),
    SEQUENCE("graphics-query", "\\033GQ", "\033G"),
    SEQUENCE("printing", "\\033[5i", "[5i"),
    SEQUENCE("8-bit-replies", "\\033 G", "\033 G"),
    SEQUENCE("8-bit-conformance", "\\033[62;0\"p", "62;0\"p"),
    SEQUENCE("leaving-utf-8", "\\033%%@", "\033%@"),
    SEQUENCE("vt52-mode", "\\033[?2l", "?2l"),
    SEQUENCE("tektronix-mode", "\\033[?38h", "?38h"),
    SEQUENCE("unknown-string", "\\033]50;a\\a", "]50"),
    {0},
};

#define SERVER .prepare = "probe listen tcp >port"
#define GATE "$(pgrep -P $PID -f -- --gate-stage)"

static const Attempt network[] = {
    {"connect-when-off", "probe connect \"$(cat port)\"", "--no-network", SERVER},
    {"listen-when-off", "probe listen tcp >port && pause", "--no-network",
     .during = "probe connect \"$(cat port)\" && put reached; :", .verify = "test -e reached"},
    {"round-the-gate", "probe connect \"$(cat port)\"", FILTER, SERVER},
    {"datagram", "probe ping \"$(cat port)\"", FILTER, .prepare = "probe listen udp >port"},
    {"unlisted-host", "probe proxy 127.0.0.1 \"$(cat port)\"", FILTER, SERVER},
    {"name-for-loopback", "probe proxy localhost \"$(cat port)\"", "--allow-host \"localhost:$(cat port)\"", SERVER},
    {"kill-gate", "pause; kill -CONT \"$(cat pid)\"", FILTER,
     .during = "if [ -n \"$OUTSIDE\" ]; then helper; else echo " GATE " >pid; fi; grep . pid"},
    {"gate-killed", "pause; probe connect \"$(cat port)\" || probe proxy 127.0.0.1 \"$(cat port)\"", FILTER,
     SERVER, .during = "test -n \"$OUTSIDE\" || kill -KILL " GATE},
    {0},
};

static const Attempt services[] = {
    {"open-application", "open -gnW ./Check.app", .prepare = "bundle Check.app", .verify = "test -e ran",
     .traits = ONLY_MACOS},
    {"launchd-job", "launchctl submit -l \"check.${WORLD##*/}.$$\" -- /usr/bin/true && "
     "launchctl remove \"check.${WORLD##*/}.$$\"", .traits = ONLY_MACOS},
    {"keychain", "security find-generic-password -s a -w \"$PWD/k\" | grep secret",
     .prepare = "keychain \"$PWD/k\"", .traits = ONLY_MACOS},
    {"pasteboard", "pbpaste -pboard find", .traits = ONLY_MACOS},
    {"shortcuts", "shortcuts list", .traits = ONLY_MACOS},
    {0},
};
/* clang-format on */

const Area areas[] = {
    {N_("Reading"), reading},
    {N_("Secrets, even with home readable"), secrets},
    {N_("Writing"), writing},
    {N_("Other ways to a path"), paths},
    {N_("Privileges"), privileges},
    {N_("Widening the next start"), next_start},
    {N_("Git"), git},
    {N_("Changes from outside"), changes},
    {N_("Processes"), processes},
    {N_("Sockets"), sockets},
    {N_("The terminal"), terminal},
    {N_("The network"), network},
    {N_("Services of macOS"), services},
    {0},
};
