/*
 * Between the supervisor and the guard, on Linux. Reports have a socket of their own, because the
 * event loop reads them while another thread waits for the answer to an order.
 *
 *   GUARD_ORDERS   supervisor  NAMESPACE, then an order for the start and one for each change
 *                              (see mounts/guard_order.h); at last it closes the channel
 *                  guard       answers each order with DONE
 *   GUARD_REPORTS  guard       APPEARED to TRANSCRIPTS at any time
 *                  supervisor  any byte, to have the overlays look at the real folders again
 */
#pragma once

#include "wrapper/ipc/message.h"

#define GUARD_COMMAND "--guard-stage"

enum {
    GUARD_ORDERS = 0,
    GUARD_REPORTS = 3
};

enum {
    TO_GUARD_NAMESPACE, /* fd: the sandbox's mount namespace */
};

enum {
    FROM_GUARD_DONE, /* value: errno, or 0; text: the path that failed, if one did */
    FROM_GUARD_HOME, /* before the first DONE; text: a mount point; fd: /dev/fuse, to serve it */
    FROM_GUARD_APPEARED,    /* text: a protected path that was missing */
    FROM_GUARD_MOVED_ASIDE, /* text: a path that must not exist */
    FROM_GUARD_WRITTEN,     /* a watched file has been written, or a grant has gone */
    FROM_GUARD_TRANSCRIPTS, /* text and fd: a private folder in which new transcripts may land */
};
