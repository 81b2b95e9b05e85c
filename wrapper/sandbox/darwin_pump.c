#include "wrapper/sandbox/pump.h"

/* On macOS, opening /dev/fd/N only duplicates N, so a pipe gives no further rights. */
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
