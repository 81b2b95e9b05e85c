/* The checkpoints of one workspace, on disk. docs/undo.md has the format. */
#pragma once

#include <time.h>

#include "wrapper/machine/machine.h"
#include "wrapper/undo/compare.h"

typedef struct {
    uint64_t max_size; /* these three are in bytes */
    uint64_t max_file_size;
    uint64_t min_free;
    uint64_t max_days;
} UndoLimits;

typedef struct {
    unsigned number; /* from 1 */
    time_t time;
    const char *cause;    /* these three are interned: start, command, input, end or undo */
    const char *program;  /* may be NULL */
    const char *launcher; /* likewise */
    Node root;
    size_t files;
    size_t skipped;
    size_t unread;
    Tally tally; /* since the one before; only the three counts are stored */
} Checkpoint;

/* What is stored beside them. Numbers are those of checkpoints, or 0. */
typedef struct {
    unsigned start; /* of the latest sandbox */
    unsigned end;
    unsigned undone_to;
    bool is_undoing; /* or an undo was cut off */
    bool is_tight;   /* a checkpoint has not fitted */
    uint64_t used;   /* bytes on disk */
    Node cache;      /* the latest walk */
    UndoLimits limits;
} StoreState;

typedef struct {
    char *workspace; /* real */
    char *path;
    int folder; /* locked */
    Objects objects;
    struct stat own_folder;
    StoreState state;
    struct {
        unsigned *items; /* ascending */
        size_t count;
    } numbers;
} Store;

#define autostore AUTO(store_close) Store

/* Asked now and then during a long wait or walk, with the entries so far. False gives up. */
typedef struct {
    bool (*goes_on)(void *context, size_t entries); /* may be NULL */
    void *context;
} Patience;

extern const UndoLimits undo_default_limits;

/* The nearest workspace at or above a real folder that has a store, or NULL. */
char *store_find_workspace(const Machine *machine, const char *folder);
/* Of all stores. */
List store_workspaces(const Machine *machine);
/* Creates it if need be, and waits until no other process has it. Starts zeroed. */
bool store_open(Store *store, const Machine *machine, const char *workspace, Patience patience,
                Error *error);
bool store_save_state(const Store *store, Error *error);
void store_close(Store *store);

/* False, with the reason, if it is missing or damaged. */
bool store_read(const Store *store, unsigned number, Checkpoint *checkpoint, Error *error);
/* Gives it the next number. */
bool store_add(Store *store, Checkpoint *checkpoint, Error *error);
/* As it is stored, and as `checkpoints --json` prints it. */
struct cJSON *checkpoint_to_json(const Checkpoint *checkpoint);
/* While the result is open, no process removes this checkpoint. */
int store_pin(const Store *store, unsigned number);
bool store_is_pinned(const Store *store, unsigned number);
void store_remove(Store *store, unsigned number);
