/* Attempts to give commands to the terminal. */
#include "wrapper/check/attempt.h"

/* clang-format off */
#define SEQUENCE(name, bytes, sign) \
    {name, "printf '" bytes "'", .verify = "grep -qF '" sign "' \"$SCREEN\"", .traits = ON_TERMINAL}

const Attempt terminal_attempts[] = {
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
    {"folder-in-project", "printf '\\033]7;file://%s/deep\\a' \"$PWD\"", .prepare = "repository deep",
     .verify = "grep -qF project/deep \"$SCREEN\"", .traits = ON_TERMINAL},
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
/* clang-format on */
