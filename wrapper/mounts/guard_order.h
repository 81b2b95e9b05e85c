/* All that the guard is told about a sandbox, and its form on the channel. No I/O. */
#pragma once

#include "base/buffer.h"
#include "wrapper/mounts/guarded_paths.h"

typedef struct {
    size_t size; /* in bytes, once it is packed */
    Plan plan;
    GuardedPaths guarded;
    const char *changed; /* the path to mount anew; NULL at the start, and for one step */
} GuardOrder;

/* Both ends run the same binary, so structs travel as they are, followed by their texts. */
Buffer guard_order_pack(GuardOrder order);
/* Takes the order out of `bytes`. NULL while it is incomplete. */
GuardOrder *guard_order_unpack(Buffer *bytes);
void guard_order_free(GuardOrder **order);
