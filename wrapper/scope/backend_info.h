/* What a back end brings to a Scope: where its own folders are, and what it can enforce. */
#pragma once

#include "base/embedded.h"
#include "base/list.h"

typedef struct {
    char *session;        /* see session.h */
    char *temp;           /* $TMPDIR inside */
    char *runtime;        /* $XDG_RUNTIME_DIR inside */
    char *socket;         /* of the supervisor, inside */
    char *shared_temp;    /* the machine's own, if the sandbox gets it too; or NULL */
    List more_temp;       /* further private folders that last as long as `temp` */
    List kernel_folders;  /* the back end decides what is in them */
    List exposed_sockets; /* of outside programs, where only a rule on their path stops them */
    List variables;       /* NAME=VALUE, for programs to find these folders */
    struct {
        Embedded *items; /* interned */
        size_t count;
    } system_files;       /* real paths, and the texts that the sandbox finds there instead */
    bool exposes_sockets; /* so those that are bound later need a rule too */
    bool shares_abstract_sockets; /* with the machine, under an open network */
    bool shares_loopback;         /* then all traffic uses the gate's proxy, with a password */
    bool by_name;                 /* its rules match names, and so also paths that do not exist */
    bool login_shell;
} BackendInfo;

void backend_info_free(BackendInfo *backend);
