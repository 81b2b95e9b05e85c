/* Shared by the files that make up scope_build(). */
#pragma once

#include "wrapper/scope/build.h"

typedef struct {
    Scope *scope;
    const Facts *facts;
    List writable; /* real: what is claimed as writable */
} Builder;

/*
 * The link or file through which a sandbox could have steered this claim, or NULL. A link in a
 * folder that is writable from now on counts too: a fresh clone can bring one. With
 * `only_outwards`, steering that gains no new folder does not.
 */
const char *steered_by(const Builder *builder, const Claim *claim, bool only_outwards);

typedef enum {
    ADMIT,
    LEAVE_OUT,
    REFUSE_START
} Admission;

/* Judges a grant by the rules made so far. Sets `error` for REFUSE_START. */
Admission admit_grant(Builder *builder, const Claim *claim, Error *error);
