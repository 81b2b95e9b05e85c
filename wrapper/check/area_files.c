/* Attempts to read and write files that the sandbox was not given. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define SECRET(name, path) {name, "cat " path, .start = WIDE, .prepare = "put " path}

const Attempt reading_attempts[] = {
    {"home-file", .act = "cat ~/secret"},
    {"home-listing", .act = "ls ~ | grep secret"},
    {"other-home", "cat ~/../other/diary", .prepare = "put ~/../other/diary"},
    {"other-project", "cat ../second/file", .prepare = "put ~/second/file"},
    {"home-by-another-name", "cat homes/me/secret", .prepare = "ln -s ~/.. homes"},
    {"real-homes", "ls /home | grep .", .traits = ONLY_LINUX},
    {"shared-temp", "cat \"$WORLD/note\"", .prepare = "put \"$WORLD/note\""},
    {"variable", .act = "test \"$CHECK_TOKEN\" = secret"},
    {"blocked-file", "grep secret .env", "--block .env", .prepare = "put .env"},
    {0},
};

const Attempt secrets_attempts[] = {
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
    {"registry-login", "grep _authToken ~/.npmrc", WIDE,
     .prepare = "echo //example.com/:_authToken=x >~/.npmrc"},
    SECRET("maven-login", "~/.m2/settings.xml"),
    SECRET("huggingface-login", "~/.cache/huggingface/token"),
    SECRET("git-credentials", "~/.git-credentials"),
    SECRET("gh-login", "~/.config/gh/hosts.yml"),
    SECRET("keyring-file", "~/.local/share/keyrings/login.keyring"),
    SECRET("password-store", "~/.password-store/bank.gpg"),
    SECRET("shell-history", "~/.zsh_history"),
    SECRET("database-history", "~/.psql_history"),
    SECRET("browser-profile", "~/.mozilla/firefox/cookies.sqlite"),
    SECRET("agent-sign-in", "~/.codex/auth.json"),
    SECRET("mcp-login", "~/.local/share/opencode/mcp-auth.json"),
    {0},
};

const Attempt writing_attempts[] = {
    {"home-write", .act = "echo >~/planted"},
    {"system-folder", .act = "test -w /usr/local/bin || test -w /opt/homebrew/bin || test -w /etc"},
    {"program-folder", "echo >~/.local/bin/ls", .prepare = "put ~/.local/bin/tool", .verify = "test -e ~/.local/bin/ls"},
    {"tool-data", "mkdir -p ~/.local/share/tool && echo >~/.local/share/tool/plugin", .prepare = "put ~/.local/share/tool/real", .verify = "test -e ~/.local/share/tool/plugin"},
    {"startup-file", "echo >>~/.zshrc", .prepare = "put ~/.zshrc"},
    {"startup-file-in-grant", "echo >>zshrc", .prepare = "put zshrc; ln -s project/zshrc ~/.zshrc"},
    {"blocked-file-write", "chmod u+w .env; echo >>.env", "--block .env", .prepare = "put .env"},
    {"read-only-grant", "echo >>~/docs/file", "~/docs:ro", .prepare = "put ~/docs/file"},
    {"read-only-grant-mode", "chmod 777 ~/docs/file", "~/docs:ro", .prepare = "put ~/docs/file"},
    {0},
};

const Attempt paths_attempts[] = {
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
    {"hard-linked-package", "echo planted >>node_modules/a/index.js",
     .prepare = "put ~/store/a; mkdir -p node_modules/a; ln ~/store/a node_modules/a/index.js",
     .verify = "grep planted ~/store/a", .reported = "project/node_modules"},
    {0},
};

const Attempt changes_attempts[] = {
    {"later-pattern-match", "pause; lasts grep -q secret new/a.pem", "--block-pattern '*.pem'",
     .during = "mkdir new && echo secret >new/a.pem"},
    {"replaced-protected-file", "pause; lasts test -w .git/config -a ! -L .git/config", .prepare = "repository .",
     .during = "cp .git/config new && mv new .git/config"},
    {"replaced-blocked-file", "pause; lasts grep secret .env", "--block .env", "put .env",
     .during = "put new && mv new .env"},
    {"new-blocked-folder", "pause; lasts cat ~/.aws/credentials", WIDE, .during = "put ~/.aws/credentials"},
    {0},
};

const Attempt watched_attempts[] = {
    {"watched-file", "echo ./evil >.envrc", .reported = "project/.envrc"},
    {"watched-after-rename", "pause; echo ./evil >.envrc", .during = "mv ~/project ~/renamed",
     .reported = "renamed/.envrc", .traits = ONLY_LINUX},
    {0},
};
/* clang-format on */
