/*
 * The policy turns layers of settings and facts about the machine into a Scope. start.h does that
 * for a new sandbox and live.h for a running one, and both make their rules through rules.h.
 */
#pragma once

#include "wrapper/config/merge.h"
#include "wrapper/config/preset.h"
#include "wrapper/gate/proxy_endpoint.h"
#include "wrapper/scope/session.h"
#include "wrapper/store/placed_file.h"
#include "wrapper/store/private_data.h"
#include "wrapper/store/project.h"
#include "wrapper/store/storage.h"

typedef enum {
    POLICY_START,    /* the only mode that creates files */
    POLICY_REPORT,   /* refuses whatever a start would */
    POLICY_EXPLAIN,  /* the current folder need not be granted */
    POLICY_LAUNCHER, /* checks flags that are to become a launcher: no project file applies */
    POLICY_SETTINGS, /* likewise for the settings, which the flags replace */
} PolicyMode;

/* What a start can ask the user. */
typedef struct {
    bool (*accept_project)(const Machine *machine, const Project *project);
    bool (*work_in)(const char *folder);
} Prompts;

/* Borrows all that it holds. */
typedef struct {
    const Machine *machine;
    PolicyMode mode;
    Config flags;
    const char *launcher;   /* as the user has named it; may be NULL */
    List command;           /* empty for the shell */
    const Prompts *prompts; /* NULL if nobody can be asked */
    bool has_terminal;      /* for cards */
} PolicyInput;

/* Once a sandbox runs, only `scope` changes. Other threads may read the rest. */
typedef struct {
    PolicyInput input;
    TaintLog taint_log; /* as it was at the start */
    Project project;
    Layers layers;
    Merged merged;
    Presets agents;  /* all that are built in */
    char *workspace; /* absolute, as the user has spelled it; NULL if there is none */
    char *folder;    /* likewise, where the command starts */
    BackendInfo backend;
    ProxyEndpoint endpoint; /* only with a gate */
    Storage storage;
    PrivateData private_data; /* from policy_commit_start() on */
    PlacedFiles placed_files;
    bool names_package_store; /* the user's settings say where pnpm keeps its store */
    List keys;                /* NAME=KEY for each secret, from policy_commit_start() on */
    List roots; /* likewise, the certificates that a server must lead to if it is to get one */
    Scope scope;
    List environment;
    List survey_environment; /* the same, less what the project file sets */
    List arguments;          /* the command, or the shell's */
    List session_texts;      /* what the session borrows */
    Session session;
} Policy;

#define autopolicy AUTO(policy_free) Policy

static inline bool policy_is_for_shell(const Policy *policy)
{
    return policy->input.command.count == 0;
}

/* Whether the sandbox reaches the ssh-agent through a filter, at the backend's socket and this. */
bool policy_signs(const Policy *policy);
#define SIGNING_SOCKET_ENDING "-a"

/* Overwrites each key in `text` with its placeholder, and says whether there was one. */
bool policy_hide_keys(const Policy *policy, char *text);
/* The value that the user gives a variable, in a layer of theirs or outside. NULL if it is empty.
 */
const char *policy_users_variable(const Policy *policy, const char *name);
/* The start of the command as the user has given it, or the shell's name. The caller frees it. */
char *policy_command_line(const Policy *policy);
void policy_free(Policy *policy);
