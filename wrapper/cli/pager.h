/* Output that goes through the user's pager if it is for a terminal. */
#pragma once

#include "wrapper/machine/machine.h"

/* Standard output, or a stream that pager_close() shows. */
FILE *pager_open(void);
void pager_close(const Machine *machine, FILE *stream);
