/* The one screen of questions before a shell starts. */
#pragma once

#include "wrapper/policy/policy.h"

/* What the user has chosen for this start, beyond the answers that are saved. */
typedef struct {
    char *launcher; /* may be NULL */
    Config flags;
} Chosen;

/*
 * Asks about the start that `policy` has read, and saves the answers. `again` includes what has
 * been answered before. Esc chooses nothing.
 */
void start_screen_ask(const Policy *policy, bool again, Chosen *chosen);
void chosen_free(Chosen *chosen);
