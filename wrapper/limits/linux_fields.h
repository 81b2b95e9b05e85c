/* The kernel's small text files, in /proc and in a cgroup. */
#pragma once

#include "base/alloc.h"

/* NULL on failure. The caller frees it. */
char *fields_read(int folder, const char *name);
/* Likewise, an open file from its start. */
char *fields_read_again(int fd);
/* The number on the line that starts with `key`. 0 if there is none, or `text` is NULL. */
uint64_t fields_number(const char *text, const char *key);
