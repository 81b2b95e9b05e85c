/* Deletes or renames for git what the mounts keep it from; see git/detach.h. */
#pragma once

#include "wrapper/supervisor/offer.h"

/* `paths` is FROM, two slashes, and TO if there is one. Takes `client`, and tells it an errno. */
void git_detach_serve(const OfferContext *context, const char *paths, int client);
