/* Programs that scopeshelf runs outside, and that no sandbox may have chosen or written. */
#pragma once

#include "wrapper/store/taint_log.h"

typedef struct {
    List arguments;   /* the first is an absolute path */
    List environment; /* its PATH has only folders that no sandbox could write */
} TrustedProgram;

#define autotrusted AUTO(trusted_program_free) TrustedProgram

/* Looks the first of `words` up on that PATH. */
bool trusted_program_find(const Machine *machine, const TaintLog *taint_log, const List *words,
                          TrustedProgram *program, Error *error);
/*
 * Refuses it if an argument or its #! line names a place that a sandbox could have written, and
 * takes out the variables that name one, such as PYTHONPATH.
 */
bool trusted_program_restrict(const Machine *machine, const TaintLog *taint_log,
                              TrustedProgram *program, Error *error);
void trusted_program_free(TrustedProgram *program);
