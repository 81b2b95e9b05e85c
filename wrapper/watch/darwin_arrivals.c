#include "wrapper/watch/arrivals.h"

Arrivals *arrivals_open(size_t max_folders)
{
    (void)max_folders;
    return NULL;
}

int arrivals_descriptor(const Arrivals *arrivals)
{
    (void)arrivals;
    return -1;
}

bool arrivals_scan(Arrivals *arrivals, Matches *matches)
{
    (void)arrivals, (void)matches;
    return true;
}

void arrivals_cancel(Arrivals *arrivals)
{
    (void)arrivals;
}

void arrivals_close(Arrivals *arrivals)
{
    (void)arrivals;
}
