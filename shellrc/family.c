#include "shellrc/family.h"

#include <ctype.h>

#include "base/alloc.h"
#include "base/path.h"
#include "base/text.h"

static const char *const names[] = {
    [SHELL_OTHER] = "sh",
    [SHELL_ZSH] = "zsh",
    [SHELL_BASH] = "bash",
    [SHELL_FISH] = "fish",
};

ShellFamily shell_family(const char *path)
{
    const char *name = path_name(path);
    for (ShellFamily family = 0; family < COUNT(names); family++)
        if (text_starts(name, names[family]) &&
            !isalpha((unsigned char)name[strlen(names[family])]))
            return family;
    return SHELL_OTHER;
}

const char *shell_family_name(ShellFamily family)
{
    return names[family];
}
