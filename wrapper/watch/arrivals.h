/* The matches of blocked patterns that appear while a sandbox runs. */
#pragma once

#include "wrapper/machine/matches.h"

typedef struct Arrivals Arrivals;

/*
 * NULL on a system whose rules match by name, and so cover later matches by themselves. Unless
 * `max_folders` is 0, it watches only that many, from the top, and stops at a failure.
 */
Arrivals *arrivals_open(size_t max_folders);
/* It is readable when a scan is due. -1 if the system has none to give. */
int arrivals_descriptor(const Arrivals *arrivals);
/*
 * Adds the matches that may have appeared since the last scan; the first finds all. False if a
 * limit keeps some folders from being watched, so that the caller must poll.
 */
bool arrivals_scan(Arrivals *arrivals, Matches *matches);
/* Makes a scan in another thread end early. */
void arrivals_cancel(Arrivals *arrivals);
void arrivals_close(Arrivals *arrivals);
