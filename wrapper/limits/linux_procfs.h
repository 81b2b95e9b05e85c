/* A sandbox's processes, from its own /proc: that lists all of them and no others. */
#pragma once

#include "base/list.h"
#include "wrapper/limits/members.h"

/* The names in a folder of /proc that are numbers. */
List procfs_numbers(int folder, const char *path);
Members procfs_list(int proc);
/* The member's folder, or -1 if it has gone. */
int procfs_open(int proc, const Member *member);
