/* From the access monitor's thread, and the process that serves the hidden home, to the
 * supervisor's event loop. */
#pragma once

#include "wrapper/ipc/message.h"

enum {
    DENIED_WRITE = 1,
    DENIED_GRANT_PATH = 2,   /* a grant of the path would allow the call */
    DENIED_GRANT_PARENT = 4, /* or one of its folder */
    DENIED_PROBE = 8,        /* programs try this path all the time */
    DENIED_ABSENT = 16,      /* see Denial */
    DENIED_BITS = 8,         /* above these is the length of the real path */
};

enum {
    /*
     * text: the program's name, the real path, and the path that it has used; value: as above;
     * fd: if the call is held, a socket for one byte of Answer. After a no, the same is reported
     * again without it.
     */
    FROM_MONITOR_DENIED,
    FROM_MONITOR_DENIED_OTHER, /* on macOS. text: the program, an operation and its target */
    FROM_MONITOR_FAILED,       /* text: why nothing can be reported */
};

/* To the process that serves the hidden home, on a socket of its own. */
enum {
    TO_HOME_SCOPE, /* fd: a file with the scope as JSON, after a live change */
};
