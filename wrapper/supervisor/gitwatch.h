/*
 * git saves its configuration by renaming config.lock over it. Where that is protected, all it says
 * is "Device or resource busy"; the lock being deleted instead is the sign to explain why.
 */
#pragma once

#include <event2/event.h>

#include "wrapper/scope/scope.h"

typedef struct GitWatch GitWatch;

/* Calls `on_refusal` at most once. NULL if there is nothing to watch. */
GitWatch *gitwatch_new(struct event_base *loop, const Scope *scope,
                       void (*on_refusal)(void *context), void *context);
/* Takes a last look first. Accepts NULL. */
void gitwatch_free(GitWatch *watch);
