/* What can be granted, and what the user is told about what cannot. No I/O. */
#pragma once

#include "base/error.h"
#include "wrapper/scope/facts.h"

typedef struct {
    Scope *scope;
    const Facts *facts;
    Set writable; /* real: every candidate for writing */
} Builder;

/*
 * The link or file through which a sandbox could have redirected this candidate, or NULL. A link in
 * a folder that is writable from now on counts too: a fresh clone can bring one. With
 * `only_outwards`, a redirection that gains no new folder does not count.
 */
const char *tainted_by(const Builder *builder, const Candidate *candidate, bool only_outwards);

typedef enum {
    ADMIT,
    LEAVE_OUT,
    REFUSE_START
} Admission;

/* Judges a grant by the rules made so far. Sets `error` for REFUSE_START. */
Admission admit_grant(Builder *builder, const Candidate *candidate, Error *error);
