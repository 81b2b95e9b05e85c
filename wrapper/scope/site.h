/* What a back end brings to a Scope: where its own folders are, and what it can enforce. */
#pragma once

#include "base/list.h"

typedef struct {
    char *session;        /* see session.h */
    char *temp;           /* $TMPDIR inside */
    char *runtime;        /* $XDG_RUNTIME_DIR inside */
    List kernel_folders;  /* the sandbox gets fresh ones */
    List exposed_sockets; /* of outside programs, where only a rule on their path stops them */
    bool shares_abstract_sockets; /* with the machine, unless the network is its own */
    bool guards_missing;          /* it can protect a path that does not exist */
    bool login_shell;
} Site;
