/* Landlock keeps the sandbox from Unix sockets that were made outside it. */
#pragma once

#include "base/list.h"

bool landlock_closes_abstract_sockets(void); /* from Linux 6.12 */
bool landlock_closes_path_sockets(void);     /* from Linux 7.1 */

/*
 * Closes the outside sockets that this kernel can close, except the `open` paths. Sets errno.
 * A rule on paths also forbids mounting, so with `nesting` only abstract sockets are closed.
 */
bool landlock_close_sockets(const List *open, bool nesting);

/* Where there is Landlock, leaves this process only reading, and only below these paths. */
bool landlock_read_only(const char *const *paths);
