/*
 * Between the supervisor and init, the first process inside.
 *
 *   supervisor  on Linux: CONFINE                      init answers MOUNTS, ROOT, OOM_SCORE,
 *                                                      SEGMENTS, then perhaps MONITOR
 *   supervisor  on Linux: SERVICE in any number, then MOUNTED
 *   supervisor  on macOS: EXTENSIONS
 *   init        READY
 *   supervisor  [OPEN_TERMINAL]                        init answers MASTER
 *   supervisor  NETNS to OPEN_SOCKET in any number
 *   supervisor  START                                  init answers STARTED
 *   supervisor  RESUME, SIGNAL, COPY; at last END      init reports STOPPED; at last EXITED
 *
 * JOIN makes init fork. The child leads a session of its own and serves the channel that came with
 * the message, from READY on. Its command starts with the variables and limits of the first.
 *
 * Any CANNOT message replaces the answer that was due, and is init's last.
 */
#pragma once

#include "wrapper/ipc/message.h"

#define INIT_COMMAND "--init-stage"

enum {
    INIT_CHANNEL = 3,
    CONFINE_NESTING = 1, /* the command may make namespaces */
    CONFINE_MONITOR = 2, /* its file calls are reported */
};

enum {
    SOCKET_FOR_CONTROL,
    SOCKET_FOR_SIGNING
};

enum {
    TO_INIT_CONFINE, /* value: CONFINE_NESTING and CONFINE_MONITOR */
    TO_INIT_SERVICE, /* text: an outside socket that the command may use */
    TO_INIT_MOUNTED,
    TO_INIT_EXTENSIONS, /* fd: init's end of the channel in extension_channel.h */
    TO_INIT_OPEN_TERMINAL,
    TO_INIT_NETNS,         /* fd: init's end of the channel in netns_channel.h */
    TO_INIT_ARGUMENT,      /* text */
    TO_INIT_VARIABLE,      /* text: NAME=VALUE */
    TO_INIT_FOLDER,        /* text */
    TO_INIT_DESCRIPTOR,    /* fd; value: its number in the command */
    TO_INIT_TERMINAL_ON,   /* value: a descriptor of the command that is the PTY */
    TO_INIT_JOIN_ERRORS,   /* standard error is standard output */
    TO_INIT_PROCESS_LIMIT, /* value: the command's RLIMIT_NPROC */
    TO_INIT_CGROUP,        /* fd: cgroup.procs of the cgroup that the command joins */
    TO_INIT_OPEN_SOCKET,   /* text: a path inside; value: what for. Answered with LISTENER */
    TO_INIT_START,         /* value: whether the command gets the PTY's foreground */
    TO_INIT_RESUME,        /* likewise */
    TO_INIT_SIGNAL,        /* value */
    TO_INIT_COPY,          /* fd; text: where to, in a new folder; value: the size limit */
    TO_INIT_JOIN, /* fd; value: for READY, whether the first command is a shell. Answered with
                     JOINED */
    TO_INIT_END,  /* value: milliseconds for what still runs to answer SIGHUP */
};

enum {
    FROM_INIT_MOUNTS, /* fd: the mount namespace */
    FROM_INIT_ROOT,   /* fd, if it could be opened, here and for the next two; see limits/linux.h */
    FROM_INIT_OOM_SCORE,
    FROM_INIT_SEGMENTS,
    FROM_INIT_MONITOR, /* fd: seccomp's listener */
    FROM_INIT_READY,
    FROM_INIT_MASTER,   /* fd */
    FROM_INIT_LISTENER, /* fd; value: as it was asked for */
    FROM_INIT_STARTED,  /* value: the command's pid inside */
    FROM_INIT_COPIED,   /* value: errno, or 0 */
    FROM_INIT_JOINED,
    FROM_INIT_STOPPED,        /* value: the signal */
    FROM_INIT_EXITED,         /* value: the exit status, or minus the signal */
    FROM_INIT_CANNOT_CONFINE, /* value: errno, here and below */
    FROM_INIT_CANNOT_OPEN_TERMINAL,
    FROM_INIT_CANNOT_ENTER,
    FROM_INIT_CANNOT_LIMIT,
    FROM_INIT_CANNOT_RUN,
};
