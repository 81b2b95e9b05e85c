/*
 * The files that the sandbox has been refused. Each is logged. With --watch it is told at once, and
 * otherwise only if the command then fails.
 */
#pragma once

#include "wrapper/supervisor/offer.h"

typedef struct Misses Misses;

Misses *misses_new(const OfferContext *context);
void misses_at_prompt(Misses *misses, bool command_failed);
/* The user has pressed keys, so a call may wait for a card. */
void misses_on_keys(Misses *misses, const char *keys, size_t length);
/* The command has ended. Adds to the summary what belongs there. */
void misses_conclude(Misses *misses);
void misses_free(Misses *misses);
