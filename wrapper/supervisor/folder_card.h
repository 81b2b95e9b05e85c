/* The card for a folder that does not exist yet, such as that of a new worktree. */
#pragma once

#include "wrapper/supervisor/offer.h"
#include "wrapper/supervisor/task.h"

/* On a yes, creates the folder and grants it. Otherwise like path_card_ask(). */
void folder_card_ask(const OfferContext *context, TaskQueue *queue, const Sandbox *sandbox,
                     const char *path, int client);
