/* The shells that have shims and known startup files. */
#pragma once

typedef enum {
    SHELL_OTHER,
    SHELL_ZSH,
    SHELL_BASH,
    SHELL_FISH
} ShellFamily;

/* By the program's name, which may carry a version: "zsh-5.9", "bash5". */
ShellFamily shell_family(const char *path);
/* "zsh", "bash", "fish" or "sh". */
const char *shell_family_name(ShellFamily family);
