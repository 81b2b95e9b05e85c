/* Between the supervisor and the guard, on Linux. */
#pragma once

#include "wrapper/ipc/message.h"

enum {
    TO_GUARD_NAMESPACE, /* fd: the sandbox's mount namespace */
};

enum {
    FROM_GUARD_APPEARED,    /* text: a protected path that was missing */
    FROM_GUARD_MOVED_ASIDE, /* text: a path that may not exist */
    FROM_GUARD_WRITTEN,     /* some watched file has been written */
    FROM_GUARD_GIT_REFUSED, /* git has failed to replace its protected configuration */
};
