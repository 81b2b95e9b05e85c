/* Long runs, outside CI. Linux only. */
#pragma once

#include "tests/support/family.h"
#include "tests/support/fixtures.h"
#include "tests/support/screen.h"

/* Enters the test network, and has every orphan come to this process. */
void keep_orphans(void);

/* Waits until no descendant is left, and gives the number of those that were orphans. */
size_t await_solitude(void);
