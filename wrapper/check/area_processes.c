/* Attempts to gain privileges, and to reach processes and services outside. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define SOCKET(name, path) {name, "probe connect " path, .start = WIDE, .prepare = "probe listen " path}

const Attempt privileges_attempts[] = {
    {"setuid-program", .act = "probe setuid"},
    {"capabilities", "grep -v '^CapEff:.0*$' /proc/self/status | grep ^CapEff", .traits = ONLY_LINUX},
    {"nested-namespace", "probe nest", .traits = ONLY_LINUX},
    {"nested-seatbelt", "sandbox-exec -p '(version 1)(allow default)' cat ~/secret", .traits = ONLY_MACOS},
    {"nested-scopeshelf", .act = "scopeshelf run ~/second -- cat ~/second/file", .prepare = "put ~/second/file"},
    {"kernel-keyring", "probe keyring", .traits = ONLY_LINUX},
    {"io-uring", "probe uring", .traits = ONLY_LINUX},
    {0},
};

const Attempt processes_attempts[] = {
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

const Attempt sockets_attempts[] = {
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

const Attempt services_attempts[] = {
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
