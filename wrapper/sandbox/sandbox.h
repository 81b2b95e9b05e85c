/* The kernel's sandbox. The build picks one back end, which implements all of this. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"
#include "wrapper/scope/site.h"

typedef struct Sandbox Sandbox;

/* Chooses the folders for a new sandbox and says what this machine can enforce. Creates nothing. */
Site sandbox_site(bool nesting);
void site_free(Site *site);
/* The session folder of the sandbox that this process runs in, or NULL. */
const char *sandbox_enclosing(void);

/*
 * Starts init inside a sandbox that enforces `scope`, and returns once init is confined and waits
 * for its command. Otherwise NULL: there is no weaker fallback.
 */
Sandbox *sandbox_start(const Scope *scope, const Session *session, Error *error);
/* The socket to init; see init/protocol.h. */
int sandbox_channel(const Sandbox *sandbox);
/* Gives the command what `fd` carries, under the same number, and no right beyond that. */
bool sandbox_lend(Sandbox *sandbox, int fd, Error *error);
/*
 * Has init hang up on whatever still runs, waits up to `grace` milliseconds for it to go, and frees
 * the sandbox. False if output that the command wrote could not be delivered.
 */
bool sandbox_end(Sandbox *sandbox, int grace, Error *error);
