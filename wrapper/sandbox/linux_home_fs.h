/*
 * The file system behind the hidden home, served over FUSE; see fuse(4). It holds nothing but the
 * mount points and links that the guard makes, so it sees just the lookups that miss a grant.
 * The sandbox has it read-only: an interrupted rmdir(2) would detach every grant below the folder.
 */
#pragma once

#include "base/index.h"
#include "base/list.h"

typedef struct {
    char *name; /* NULL once it is deleted */
    size_t parent;
    mode_t mode;
    char *target; /* of a link */
} HomeNode;

typedef struct {
    /* Gives a ticket above 0 to make a lookup wait in on_wait(), or 0 to refuse the call. */
    uint32_t (*on_miss)(void *context, pid_t caller, const char *path);
    /* home_fs_resume() must follow, for each call. */
    void (*on_wait)(void *context, uint32_t ticket, uint64_t call);
    void (*on_interrupt)(void *context, uint64_t call);
    void *context;
} HomeEvents;

typedef struct {
    int device;
    const char *root; /* where it is mounted */
    pid_t guard;      /* the only process that may change it */
    HomeEvents events;
    HomeNode *items; /* the first is the root */
    size_t count;
    Index index; /* by name */
} HomeFs;

/* Answers one request. False once the file system is gone. */
bool home_fs_serve(HomeFs *fs);
/* Lets a waiting call look up `name` again, or fails it if `error` is not 0. */
void home_fs_resume(const HomeFs *fs, uint64_t call, const char *name, int error);
