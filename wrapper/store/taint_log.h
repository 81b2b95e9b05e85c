/*
 * Remembers every path that a sandbox could write, so that no later start trusts a link or a file
 * there.
 */
#pragma once

#include "wrapper/machine/machine.h"
#include "wrapper/scope/facts.h"
#include "wrapper/store/taint_file.h"

bool taint_log_read(const Machine *machine, TaintLog *taint_log, Error *error);
/* The grants, by their present names, through which a sandbox could write the real `path`. */
List taint_sources(const TaintLog *taint_log, const char *path);
bool taint_is_on_file(const TaintLog *taint_log, const char *path);
/* The first tainted link that the path crosses, or NULL. */
const Link *taint_first_link(const TaintLog *taint_log, const ResolvedPath *resolved);

/* Whether such a link or the path itself is tainted. The second resolves an absolute path first. */
bool taint_is_on_resolved(const TaintLog *taint_log, const ResolvedPath *resolved);
bool taint_is_on_path(const TaintLog *taint_log, const char *path);
/* Appends the scope's writable grants that `taint_log` lacks to the file. */
bool taint_log_record(const Machine *machine, const TaintLog *taint_log, const Scope *scope,
                      Error *error);
