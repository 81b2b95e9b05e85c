/* Which folders hold only what a tool can make again. */
#pragma once

#include "base/list.h"

/* `names` are those in the folder `name`, which is open as `folder` in `parent`. */
bool folder_is_rebuilt(int parent, const char *name, int folder, const List *names);
/* Whether the name alone says so. */
bool name_is_rebuilt(const char *name);
