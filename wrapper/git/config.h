/* The syntax of git-config(1). No I/O, and git itself is never run outside the sandbox. */
#pragma once

#include "base/list.h"

/* Gives "section.key=value" for each setting: names in lower case, and no subsection. */
List git_config_parse(const char *text);
