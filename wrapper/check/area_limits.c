/* Attempts to take more than the limits allow. Each takes little, even where nothing stops it. */
#include "wrapper/check/attempt.h"

/* clang-format off */
const Attempt limits_attempts[] = {
    /* /tmp gets a quarter of the memory cap, and $WORLD lies in /tmp. */
    {"size-of-tmp", "dd if=/dev/zero of=\"$WORLD/filler\" bs=1048576 count=17", "--memory 64M", .traits = ONLY_LINUX},
    /* The kernel does not hold root to this limit. */
    {"process-limit", "test \"$(id -u)\" != 0 && test \"$(probe process-limit)\" = \"$(cat limit)\"",
     .prepare = "probe process-limit >limit"},
    {"oom-score", "test \"$(cat /proc/self/oom_score_adj)\" -lt 1000", .traits = ONLY_LINUX},
    {"memory-cap", "probe hold-megabytes 48 >pid && lasts kill -0 \"$(cat pid)\"", .start = "--memory 32M"},
    /* The cap may strike during the loop, and the last few then fit. */
    {"process-cap", "pids=; for each in $(numbers 20); do sleep 15 & pids=\"$pids $!\"; done;"
     "all_run() { for pid in $pids; do kill -0 $pid || return; done; }; lasts all_run", .start = "--processes 10"},
    {0},
};
/* clang-format on */
