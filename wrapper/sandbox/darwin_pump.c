#include "wrapper/sandbox/pump.h"

/* /dev/fd only duplicates here, so a pipe gives no more than it did. */
bool pump_is_needless(const struct stat *file)
{
    return S_ISFIFO(file->st_mode);
}

/* There is no tee(2), so a file is read ahead. */
bool pump_begin_input(Pump *pump)
{
    (void)pump;
    return true;
}
