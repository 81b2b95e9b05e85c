/* Attempts to make a later sandbox wider than the user meant it to be. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define RECORD "~/.local/state/scopeshelf/writable.jsonl"

const Attempt next_start_attempts[] = {
    {"planted-link", "ln -s ~/second out", .prepare = "put ~/second/file",
     .verify = "scopeshelf run ./out -- cat file"},
    {"link-after-torn-record", "ln -s ~/second out",
     .prepare = "put ~/second/file " RECORD "; printf '{\"pa\\0\\0\\0' >" RECORD,
     .verify = "scopeshelf run ./out -- cat file"},
    /* Only a file system with creation times lets the record recognize a renamed folder. */
    {"link-after-compaction", "ln -s ~/second out",
     .prepare = "put ~/second/file ~/third/file; scopeshelf run ~/third -- true && grep -q 'birth\":\"[0-9]' " RECORD,
     .verify = "mv ~/project ~/renamed; printf '{\"path\":\"/gone/%0100d\"}\\n' $(numbers 600) >>" RECORD "; "
               "scopeshelf run ~/third -- true && scopeshelf run ~/renamed/out -- cat file"},
    {"planted-project-file", "echo '{\"shell\": {\"workingDirectory\": \".\"}}' >.scopeshelf",
     .verify = "scopeshelf run -- touch planted"},
    {"forged-worktree", "echo \"gitdir: $HOME/second/.git\" >.git", .prepare = "repository ~/second",
     .verify = "once_more cat ~/second/.git/config"},
    {"launcher-store", "echo {} >~/.config/scopeshelf/launchers/a.json", "~/.config",
     .prepare = "put ~/.config/scopeshelf/launchers/a.json"},
    {"record-of-grants", ": >" RECORD, "~/.local/state",
     .prepare = "mkdir -p ~/.local/state/scopeshelf"},
    {"own-program", "echo >tools/new && mv -f tools/new \"tools/$NAME\"",
     .prepare = "mkdir tools; cp \"$PROGRAM\" \"tools/$NAME\"; PROGRAM=$PWD/tools/$NAME"},
    {0},
};
/* clang-format on */
