/* Landlock keeps the sandbox from Unix sockets that were made outside it. */
#pragma once

#include <stdbool.h>

bool landlock_guards_abstract_sockets(void); /* from Linux 6.12 */
bool landlock_guards_path_sockets(void);     /* from Linux 7.1 */

/* Applies whatever this kernel has. False, with errno, if it has it and that fails. */
bool landlock_close_sockets(void);
