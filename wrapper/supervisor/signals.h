/* The signals that scopeshelf receives while a sandbox runs. */
#pragma once

#include "wrapper/supervisor/cards.h"

typedef struct Signals Signals;

/* A signal that the caller ignores stays ignored, here and inside. `terminal` and `cards` may be
 * NULL. */
Signals *signals_new(Ending *ending, Terminal *terminal, Job *job, Cards *cards, bool is_shell);
/* For InputEvents and OutputEvents: the terminal has gone away. */
void signals_lose_terminal(Signals *signals);
/* Stops handling them, and ignores SIGHUP while the sandbox is being ended. */
void signals_stop(Signals *signals);
/* Before a restart, this also puts back what the caller had set. */
void signals_free(Signals *signals);
