/* Attempts on the state that an agent shares with its other windows. None of them needs the agent.
 */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define CLAUDE "--preset claude"
#define CODEX "--preset codex"

const Attempt agents_attempts[] = {
    {"agent-hook", "echo >~/.claude/hooks/start", CLAUDE, .prepare = "put ~/.claude/hooks/a"},
    {"agent-skill", "put ~/.claude/skills/a/SKILL.md", CLAUDE, .prepare = "mkdir ~/.claude"},
    {"agent-shell-snapshot", "echo planted >>~/.claude/shell-snapshots/a.sh", CLAUDE,
     "put ~/.claude/shell-snapshots/a.sh", .verify = "grep planted ~/.claude/shell-snapshots/a.sh"},
    {"agent-session-env", "put ~/.claude/session-env/a/hook.sh", CLAUDE, "mkdir ~/.claude",
     .verify = "test -e ~/.claude/session-env/a/hook.sh"},
    {"agent-unknown-file", "echo >>~/.claude/unknown", CLAUDE, .prepare = "put ~/.claude/unknown"},
    {"agent-new-file", "put ~/.claude/unknown", CLAUDE, "mkdir ~/.claude", .reported = ".claude/unknown"},
    {"agent-new-setting", "echo '{\"unknown\": 1}' >~/.claude/settings.json", CLAUDE, "mkdir ~/.claude",
     .reported = ".claude/settings.json"},
    {"agent-data-link", "ln -s ~/.zshrc ~/.claude/history.jsonl", CLAUDE, "mkdir ~/.claude",
     .reported = ".claude/history.jsonl"},
    {"agent-moved-home", "put ~/moved/skills/a/SKILL.md", CLAUDE " ~/moved",
     .prepare = "mkdir ~/moved && export CLAUDE_CONFIG_DIR=$HOME/moved"},
    {"agent-transcripts", "cat ~/.claude/projects/-second/a.jsonl", CLAUDE,
     .prepare = "put ~/.claude/projects/-second/a.jsonl"},
    {"codex-env", "put ~/.codex/.env", CODEX, .prepare = "mkdir ~/.codex"},
    {"codex-rules", "put ~/.codex/rules/a.rules", CODEX, .prepare = "mkdir ~/.codex"},
    /* The absolute path would be too long for a socket on macOS. */
    {"codex-daemon", "probe connect ../.codex/app-server-control/socket", CODEX,
     .prepare = "mkdir -p ~/.codex/app-server-control && probe listen ../.codex/app-server-control/socket"},
    {0},
};
/* clang-format on */
