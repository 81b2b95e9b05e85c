/* Writing a property list that is one dictionary. Values are UTF-8 that XML can hold. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

Buffer plist_begin(void);
void plist_add_string(Buffer *plist, const char *key, const char *value);
void plist_add_strings(Buffer *plist, const char *key, const List *values);
void plist_add_true(Buffer *plist, const char *key);
/* The caller frees it. */
char *plist_finish(Buffer *plist);
