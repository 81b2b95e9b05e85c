/* From the access monitor's thread to the supervisor's event loop. */
#pragma once

#include "wrapper/ipc/message.h"

enum {
    DENIED_WRITE = 1,
    DENIED_GRANT_PATH = 2,   /* a grant of the path would allow the call */
    DENIED_GRANT_PARENT = 4, /* or one of its folder */
};

enum {
    FROM_MONITOR_DENIED, /* text: the program's name, then the real path; value: the bits above */
    FROM_MONITOR_FAILED, /* text: why nothing can be reported */
};
