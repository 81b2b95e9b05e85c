/*
 * The messages between the supervisor and init, the first process inside. Both are this binary.
 *
 *   supervisor  on Linux: CONFINE                      init answers MOUNTS
 *   supervisor  on Linux: SERVICE in any number, then MOUNTED
 *   init        READY
 *   supervisor  [OPEN_TERMINAL]                        init answers MASTER
 *   supervisor  ARGUMENT to JOIN_ERRORS in any number, then START
 *   supervisor  SIGNAL, RESUME; at last END            init reports STOPPED; at last EXITED
 *
 * Any CANNOT message replaces the answer that was due, and is init's last.
 *
 * Whoever sends a socket keeps it open until it has arrived: macOS takes one that only a message
 * refers to for garbage, and shuts its reading side (unp_gc in XNU's uipc_usrreq.c).
 */
#pragma once

#include <stdbool.h>

#include "base/alloc.h"
#include <stdint.h>

#define INIT_COMMAND "--init-stage"
enum {
    INIT_CHANNEL = 3,
    CONFINE_NESTING = 1, /* the command may make namespaces */
    CONFINE_WATCH = 2,   /* init answers SPY after MOUNTS */
};

typedef enum {
    MESSAGE_CONFINE, /* value: CONFINE_NESTING and CONFINE_WATCH */
    MESSAGE_SERVICE, /* text: an outside socket that the command may use */
    MESSAGE_MOUNTED,
    MESSAGE_OPEN_TERMINAL,
    MESSAGE_ARGUMENT,    /* text */
    MESSAGE_VARIABLE,    /* text: NAME=VALUE */
    MESSAGE_FOLDER,      /* text */
    MESSAGE_DESCRIPTOR,  /* fd; value: its number in the command */
    MESSAGE_TERMINAL_ON, /* value: a descriptor of the command that is the PTY */
    MESSAGE_JOIN_ERRORS, /* standard error is standard output */
    MESSAGE_START,       /* value: whether the command gets the PTY's foreground */
    MESSAGE_RESUME,      /* likewise */
    MESSAGE_SIGNAL,      /* value */
    MESSAGE_END,         /* value: milliseconds for what still runs to answer SIGHUP */

    MESSAGE_OPEN_SOCKET, /* text: a path inside; answered with LISTENER */
    MESSAGE_COPY,        /* fd; text: where to, in a new folder; value: the most bytes */
    MESSAGE_COPIED,      /* value: errno, or 0 */
    MESSAGE_SPY,         /* fd: seccomp's listener */
    MESSAGE_DENIED, /* see sandbox/spy.h. text: the program's name and the path; value: whether it
                       writes */
    MESSAGE_TAP,    /* fd: on Linux, where the gate asks init for the next two; see gate/tap.h */
    MESSAGE_STREAM_SOCKET, /* value: the family; answered with the fd, or errno as value */
    MESSAGE_DATAGRAM_SOCKET,

    MESSAGE_PASSWORD, /* to and from the gate; see gate/gate.h. text: USER:PASSWORD */
    MESSAGE_ASKS,     /* value */
    MESSAGE_RULES,    /* text: the filter as JSON */
    MESSAGE_LISTENER, /* fd; value: the published port, or 0 for the proxy */
    MESSAGE_REFUSED,  /* text: the target; value: the HostOutcome; fd */

    MESSAGE_APPEARED,    /* from the guard; see sandbox/linux_guard.h. text: a protected path */
    MESSAGE_MOVED_ASIDE, /* text */
    MESSAGE_WRITTEN,     /* a watched file has been */
    MESSAGE_GIT_REFUSED,

    MESSAGE_MOUNTS, /* fd: the mount namespace, on Linux */
    MESSAGE_READY,
    MESSAGE_MASTER,         /* fd */
    MESSAGE_STOPPED,        /* value: the signal */
    MESSAGE_EXITED,         /* value: the exit status, or minus the signal */
    MESSAGE_CANNOT_CONFINE, /* value: errno, here and below */
    MESSAGE_CANNOT_OPEN_TERMINAL,
    MESSAGE_CANNOT_LISTEN,
    MESSAGE_CANNOT_ENTER,
    MESSAGE_CANNOT_RUN,
} MessageKind;

typedef struct {
    MessageKind kind;
    int value;
    char *text; /* may be NULL */
    int fd;     /* or -1 */
} Message;

#define automessage AUTO(message_free) Message

bool message_send(int channel, MessageKind kind, int value);
bool message_send_text(int channel, MessageKind kind, const char *text);
bool message_send_descriptor(int channel, MessageKind kind, int value, int fd);
bool message_send_whole(int channel, const Message *message);
/* Discards what comes until the other side closes the channel, and says whether it did in time. */
bool message_await_end(int channel, int milliseconds);
/* From now on, a peer that stops in the middle of a message counts as gone. */
void message_limit_patience(int channel);
/* Blocks. False at the channel's end, or on a malformed message. */
bool message_receive(int channel, Message *message);
/* Frees the text and closes the descriptor. */
void message_free(Message *message);
/* Moves the descriptor out of a message. */
int message_take_descriptor(Message *message);
