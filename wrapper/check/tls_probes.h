/* Both ends of an HTTPS exchange on the loopback, for the attempts on keys. */
#pragma once

#include "base/libc.h"

/*
 * Leaves a server for 127.0.0.1 and localhost, prints its port, and saves its authority in
 * `root_file`. It adds all that it receives to ../received, and runs the script `reply`
 * with that as its input to get each answer.
 */
bool probe_tls_serve(const char *root_file, const char *reply);
/* Sends standard input to that port, and prints the answer. `server_name` may be empty, or "plain"
 * for no TLS. */
bool probe_tls_fetch(const char *port, const char *server_name);
