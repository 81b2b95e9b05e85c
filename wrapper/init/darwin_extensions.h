/* Init's side of ipc/extension_channel.h. No other process inside ever sees a token. */
#pragma once

#include "base/libc.h"

/* Takes the channel, and serves it in a thread. */
bool extensions_serve(int channel);
