/*
 * A socket belongs to the network that it was made in. So init makes them, and passes them out
 * unbound; the gate, which owns that network from outside, may bind them to any port.
 */
#pragma once

/* Takes the socket to init. Without it, the next two fail. */
void netns_socket_init(int fd);
int netns_socket(int family, int type);
int netns_stream_socket(int family);
