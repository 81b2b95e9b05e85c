/*
 * What tools write to private and copy-on-write folders (scope/private_data.h), between starts.
 * All of it comes from a sandbox, and is hostile.
 *
 * The sandboxes of one launcher share a private folder. Two overlays cannot share their changes, so
 * each running sandbox holds a numbered layer. A later layer lies on top of layer 0, and is merged
 * into it when both are free.
 */
#pragma once

#include "base/error.h"
#include "wrapper/scope/scope.h"

typedef struct {
    unsigned layer;
    bool is_held;
    int lock;
    List unwritten; /* the copy-on-write folders that had no changes at the start */
} PrivateData;

/* Whether the file system of `store`, which need not exist yet, can hold an overlay's changes. */
bool private_data_can_overlay(const char *store);
/* Takes a layer, and makes all that the scope's mounts or variables lead to. */
bool private_data_open(PrivateData *data, const char *store, const Scope *scope, Error *error);
/* Notes the mount points that a live grant adds, so that a later start can remove them. */
bool private_data_note_points(const char *store, const Scope *scope, Error *error);
/* The copy-on-write folders that have had their first write ever since the start. */
List private_data_first_writes(const PrivateData *data, const Scope *scope);
void private_data_close(PrivateData *data);
