/* The card for a folder that does not exist yet, such as that of a new worktree. */
#pragma once

#include "wrapper/supervisor/offer.h"
#include "wrapper/supervisor/task.h"

/* On a yes, creates `path`, which is real, in a task of `queue`, and grants it. Takes the client.
 */
void folder_card_ask(const OfferContext *context, TaskQueue *queue, const char *path, int client);
