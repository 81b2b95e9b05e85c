/* What the supervisor has init do, because it must be done inside. */
#pragma once

#include "wrapper/ipc/message.h"

/* Answers OPEN_SOCKET. A socket that was made outside could not be reached. */
void request_listen(int channel, const Message *request);
/* Answers COPY. */
void request_copy(int channel, const Message *request);
