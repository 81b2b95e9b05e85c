/*
 * What a sandbox may touch: ordered rules, each with its origin. Back ends, the banner and all
 * reports read this one value through scope_decide(), so they cannot disagree. No I/O here.
 */
#pragma once

#include "base/set.h"
#include "wrapper/scope/caps.h"
#include "wrapper/scope/filter.h"
#include "wrapper/scope/patterns.h"
#include "wrapper/scope/secret.h"

typedef enum {
    ZONE_INVISIBLE,
    ZONE_BLOCKED,
    ZONE_READ_ONLY,
    ZONE_PROTECTED, /* read-only, although a writable grant surrounds it */
    ZONE_WRITABLE,
    ZONE_PRIVATE,   /* writable, but the sandbox's own and not the machine's */
    ZONE_UNBLOCKED, /* in rules only: an exception to a block around it */
    ZONE_COUNT
} Zone;

typedef enum {
    PURPOSE_SYSTEM,
    PURPOSE_KERNEL,
    PURPOSE_HOME,
    PURPOSE_SHARED,
    PURPOSE_TEMP,
    PURPOSE_SESSION,
    PURPOSE_WORKSPACE,
    PURPOSE_GRANT,
    PURPOSE_STARTUP,
    PURPOSE_PROGRAM,
    PURPOSE_RUNS_OUTSIDE,
    PURPOSE_GIT,
    PURPOSE_GIT_CONFIG,
    PURPOSE_WORKTREE,
    PURPOSE_SERVICE,
    PURPOSE_DEVICE,
    PURPOSE_STORAGE,
    PURPOSE_SECRET,
    PURPOSE_PRIVATE_KEYS,
    PURPOSE_SOCKET,
    PURPOSE_BLOCK,
    PURPOSE_OWN,
    PURPOSE_BINARY,
    PURPOSE_REVOKED,
    PURPOSE_SIBLING, /* names that start like a writable file's, for saving that */
    PURPOSE_STATE,   /* in an agent's state folder, and not listed by its preset */
    PURPOSE_SCRATCH,
    PURPOSE_TRANSCRIPTS,
    PURPOSE_PRIVATE_DATA, /* hidden; the sandbox has a folder of its own instead, which lasts */
    PURPOSE_COUNT
} Purpose;

typedef enum {
    KIND_MISSING,
    KIND_UNKNOWN, /* it could not be examined, as in a folder of mode 000 */
    KIND_FILE,
    KIND_FOLDER,
    KIND_SPECIAL,
    KIND_COUNT
} FileKind;

/* What a path led to when it was checked. */
typedef struct {
    FileKind kind;
    uint64_t device;
    uint64_t inode; /* 0 if it is not known */
    bool to_create; /* the folder is missing, and storage_create() makes it */
} FileId;

typedef struct {
    char *path; /* real */
    Zone zone;
    Purpose purpose;
    Origin origin;
    FileId file_id;
    /* These are interned, and may be NULL. */
    const char *naming;   /* of the transcripts here, as in state.h */
    const char *reads_as; /* the text that the sandbox finds in place of a blocked file */
    /*
     * Where the sandbox's own writes to this path are kept. That file or folder takes the place of
     * a private or protected one, and lies over a read-only folder, whose files show through.
     */
    const char *kept_in;
    const char *pattern; /* that the path matches, if that is why it is blocked */
} Rule;

/* A symbolic link on the way to a rule's path. */
typedef struct {
    char *path;
    char *target;
    bool pinned; /* it leads to a restriction, and so may not be replaced */
} Link;

typedef struct {
    Link *items;
    size_t count;
} Links;

typedef enum {
    NOTICE_PROJECT,
    NOTICE_PRESET,
    NOTICE_FEATURE,
    NOTICE_DROPPED,
    NOTICE_WAY_OUT,
    NOTICE_APPENDED,
    NOTICE_NO_EFFECT,
    NOTICE_NOT_GRANTED,
    NOTICE_LEFT_OUT, /* likewise, but declined or blocked, so the banner does not repeat it */
    NOTICE_REPOSITORY,
    NOTICE_OPENED,
    NOTICE_DISTRUSTED,
    NOTICE_NOT_YET_BLOCKED,
    NOTICE_NO_HOST,
    NOTICE_KERNEL,
    NOTICE_HARD_LINKS,
    NOTICE_WITHHELD,
    NOTICE_TRACKED,
    NOTICE_REAL_KEY,
    NOTICE_NO_KEY,
    NOTICE_KEY_IN_FILE,
    NOTICE_UNTRUSTED_ROOTS,
    NOTICE_COUNT
} NoticeKind;

/* Something that the user should know before they start. */
typedef struct {
    NoticeKind kind;
    char *subject;
} Notice;

typedef enum {
    NETWORK_OPEN,
    NETWORK_FILTER,
    NETWORK_OFF,
    NETWORK_COUNT
} Network;

typedef enum {
    WATCH_FILE,          /* or folder */
    WATCH_SETTINGS,      /* only the scope's command_keys in it count */
    WATCH_ALL_SETTINGS,  /* all keys in it count but the harmless ones */
    WATCH_STATE,         /* an agent's folder: links count, and all names but the harmless ones */
    WATCH_REPOSITORY,    /* other repositories that are staged in it count */
    WATCH_SUPERPROJECT,  /* likewise, and its index names some already */
    WATCH_GIT_FILE,      /* a change only has the repositories judged; see git/staged.h */
    WATCH_GIT_OPERATION, /* only steps that run commands count; see git/operation.h */
    WATCH_GRANT,         /* only whether it is moved or deleted from outside counts */
    WATCH_OWN_FILE,      /* a file of the supervisor's, which makes it again if it is deleted */
} WatchKind;

/*
 * A file that can run code outside, but must stay writable because it is tracked or often
 * rewritten. The user is told when it changes.
 */
typedef struct {
    char *path;
    WatchKind kind;
    List harmless;    /* patterns */
    List hooks_paths; /* of a repository: the relative values of core.hooksPath */
} Watch;

typedef struct {
    Watch *items;
    size_t count;
    Index index;
} Watches;

typedef struct {
    char *name; /* short; the value of $SCOPESHELF */
    char *label;
    char *launcher; /* NULL for an ad hoc shell */
    char *shell;
    char *home;      /* real */
    char *workspace; /* real; NULL if there is none */
    char *folder;    /* where the command starts */
    Network network;
    Filter filter;          /* empty unless the network is NETWORK_FILTER */
    const char *denial_tag; /* interned: marks Seatbelt's log lines; may be NULL */
    Secrets secrets;
    Caps limits;
    uint16_t gate_port; /* where the gate listens */
    struct {
        List services;   /* names for mach-lookup; a final * makes one a prefix */
        List allowances; /* the bodies of a feature's rules */
        List appended;   /* the texts of the user's own profiles */
    } seatbelt;
    bool read_only_mode;
    bool monitors_access;   /* --watch: refused files are reported */
    bool asks;              /* a call that misses a hidden document may wait for a card */
    bool clipboard;         /* the terminal's clipboard may be set and read */
    bool copying;           /* it may be set */
    bool nesting;           /* the command may make namespaces of its own */
    bool restricts_missing; /* the back end can protect a path that does not exist */
    List variables;         /* names only: values never enter a Scope */
    struct {
        Rule *items;
        size_t count;
        Index index; /* only scope_add_rule() and scope_remove_rules() change these three */
    } rules;
    Patterns patterns;
    Links links;
    Watches watches;
    List command_keys;
    struct {
        Notice *items;
        size_t count;
    } notices;
} Scope;

#define autoscope AUTO(scope_free) Scope

typedef struct {
    Zone zone;
    const Rule *rule;    /* NULL only if no rule matches, which makes the path invisible */
    const Rule *pending; /* a block or protection that would hold, had the path existed */
} Verdict;

bool file_id_equal(FileId a, FileId b);
bool rule_is_live_grant(const Rule *rule);
bool rule_is_private_file(const Rule *rule);
/* The text of a blocked file inside, or NULL if it cannot be opened. A folder with one is empty. */
const char *rule_reads_as(const Rule *rule);
/* Whether the sandbox sees a read-only folder, and its own writes on top. */
bool rule_is_copy_on_write(const Rule *rule);
bool rule_is_prefix(const Rule *rule);
bool rule_matches(const Rule *rule, const char *path);
/* Its cover goes with the socket, so that the sandbox can bind that path afterwards. */
bool rule_is_later_socket(const Rule *rule);

typedef struct {
    const Rule **items;
    size_t count;
} RuleList;

#define autorules AUTO(rule_list_free) RuleList

/* The rules that match a real path, in the scope's order. The time is that of the path's length. */
RuleList scope_matches(const Scope *scope, const char *path);
void rule_list_free(RuleList *rules);

/* Decides a real path. */
Verdict scope_decide(const Scope *scope, const char *path);

/* Whether the machine's file is hidden, but could be granted. */
bool verdict_hides(Verdict verdict);
/* The zone of the path as soon as it exists. */
Zone verdict_once_present(Verdict verdict);
/* The first of these links that cannot be followed inside, or NULL. */
const Link *scope_hidden_link(const Scope *scope, const Links *links);

/* Whether it runs with a gate. On an open network that is only there to put keys in. */
bool scope_has_gate(const Scope *scope);
/* Whether the user is told when this real path is written. */
bool scope_watches(const Scope *scope, const char *path);

/* Whether the machine's file can be read, and written, in a zone. */
bool zone_is_readable(Zone zone);
bool zone_is_writable(Zone zone);

/* Whether it is blocked or protected. */
bool zone_restricts(Zone zone);

/* Copies the rule. */
void scope_add_rule(Scope *scope, const Rule *rule);
void scope_remove_rules(Scope *scope, const Positions *positions);
void scope_notice(Scope *scope, NoticeKind kind, const char *subject);
bool links_have(const Links *links, const Link *link);
/* Copies a link into the list, unless it is there. */
void links_add(Links *links, const Link *link);
void links_free(Links *links);
/* Whether it is the content at the path that is watched. */
bool watch_is_for_content(WatchKind kind);
bool watch_is_for_settings(WatchKind kind);
bool watch_is_for_repository(WatchKind kind);
/* Copies the path, unless it is watched for the same already. */
void watches_add(Watches *watches, const char *path, WatchKind kind);
void watches_add_copy(Watches *watches, const Watch *watch);
Watch watch_copy(const Watch *watch);
void watch_free(Watch *watch);
void watches_free(Watches *watches);
/* A copy of all that concerns paths, for another thread. It has no names, hosts or notices. */
Scope scope_copy_paths(const Scope *scope);
/* Exchanges their rules, links and watches. */
void scope_swap_paths(Scope *a, Scope *b);
void scope_free(Scope *scope);
