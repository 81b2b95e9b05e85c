/*
 * The two files of the taint log. A start appends to the journal, and reads all of it. When that
 * has grown, its older records move to the archive, which is sorted and so can be searched without
 * being read. No record is ever dropped: its folder may only have been renamed.
 */
#pragma once

#include "base/error.h"

#define TAINT_JOURNAL "writable.jsonl"

typedef struct {
    char *path;  /* real */
    char *birth; /* inode and time of creation, which a renamed folder keeps; or "" */
    bool prefix; /* it stands for all names that start so */
    List kept;   /* what was protected in it, and so stays untainted */
} TaintRecord;

typedef struct {
    TaintRecord *items;
    size_t count;
} TaintRecords;

typedef struct {
    TaintRecords journal;
    char *archive; /* mapped; NULL if there is none */
    size_t archive_length;
} TaintLog;

bool taint_file_read(const char *state_folder, TaintLog *taint_log, Error *error);
/* The archive's records with this path or this birth. */
TaintRecords taint_file_search(const TaintLog *taint_log, const char *path, const char *birth);
/* Returns once they are on the disk. Then moves records to the archive, if that is due. */
bool taint_file_append(const char *state_folder, const TaintRecords *records, Error *error);
void taint_records_free(TaintRecords *records);
void taint_log_free(TaintLog *taint_log);
