/* The kernel's sandbox. The build picks one back end, which implements all of this. */
#pragma once

#include "base/error.h"
#include "wrapper/config/system.h"
#include "wrapper/limits/meter.h"
#include "wrapper/scope/backend_info.h"
#include "wrapper/scope/scope.h"
#include "wrapper/scope/session.h"

typedef struct Sandbox Sandbox;

/* The system that this back end is for. */
extern const System sandbox_system;

/* Chooses the folders for a new sandbox and says what this machine can enforce. Creates nothing. */
BackendInfo sandbox_backend_info(bool nesting);

/* The session folder of the sandbox that this process runs in, or NULL. */
const char *sandbox_enclosing(void);
/* Whether another program's sandbox confines this process, so that none can be started. */
bool sandbox_is_confined(void);

/*
 * Starts the processes that need no rule, so that they load while the rules are made. Of `scope`,
 * only `network`, `nesting` and `monitors_access` must be settled. NULL on failure.
 */
Sandbox *sandbox_open(const Scope *scope, const char *binary, Error *error);

/*
 * Enforces `scope`, and returns once init is confined in it and waits for its command. After
 * a failure it can only be freed: there is no weaker fallback.
 */
bool sandbox_start(Sandbox *sandbox, const Scope *scope, const Session *session, Error *error);

/* The start of a command that runs `binary` as confined as the gate must be. */
List sandbox_for_gate(const char *binary);

/* The socket to init; see ipc/init_channel.h. */
int sandbox_channel(const Sandbox *sandbox);

/* For the limits, once the sandbox has started. */
const Meter *sandbox_meter(const Sandbox *sandbox);

/* The socket for the guard's reports; see ipc/guard_channel.h. -1 where there is no guard. */
int sandbox_guard(const Sandbox *sandbox);

/* The socket of ipc/monitor_channel.h if refused calls can be reported; otherwise -1. */
int sandbox_denials(const Sandbox *sandbox);

/* Has copy-on-write folders show what was changed outside. Never waits. */
void sandbox_refresh(const Sandbox *sandbox);

/* Whether the running sandbox can be brought to these rules. Safe in any thread. */
bool sandbox_can_change(const Sandbox *sandbox, const Scope *next);
/* Where it can: shows `path` as `scope` says, or changes nothing. Blocks; one call at a time. */
bool sandbox_change(Sandbox *sandbox, const Scope *scope, const Session *session, const char *path,
                    Error *error);
/* Likewise for a link in a hidden folder, and for a socket that the start has not had. */
bool sandbox_add_link(Sandbox *sandbox, const Scope *scope, const Session *session,
                      const Link *link, Error *error);
bool sandbox_change_socket(Sandbox *sandbox, const Scope *scope, const Session *session,
                           const Rule *socket, bool allows, Error *error);
/* Where it cannot: the names of the programs that a restart would end. */
List sandbox_programs(const Sandbox *sandbox);

/* What a process calls itself, or NULL. The second is for the parent of a socket's peer. */
char *sandbox_program_name(pid_t pid);
char *sandbox_peer_program(int fd);

/* Whether the process at the other end of a Unix socket is the user's, and in no sandbox. */
bool sandbox_peer_is_unconfined(int fd);

/* Whether a program outside is bound to this socket file. Blocks, and is safe in any thread. */
bool sandbox_socket_is_foreign(const Sandbox *sandbox, const char *path);

/* Has init hang up on whatever still runs, and waits up to `grace` milliseconds for it to go. */
void sandbox_end(Sandbox *sandbox, int grace);
/* Read the guard's last reports first. Accepts NULL, and a sandbox that never started. */
void sandbox_free(Sandbox *sandbox);
