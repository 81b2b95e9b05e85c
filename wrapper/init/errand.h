/* What the supervisor has init do, because it must be done inside. */
#pragma once

#include "wrapper/init/protocol.h"

/* Answers OPEN_SOCKET. A socket that was made outside could not be reached. */
void errand_listen(int channel, const char *path);
/* Answers COPY. */
void errand_copy(int channel, const Message *order);
