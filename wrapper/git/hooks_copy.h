/* Keeps the private copy of a hooks folder up to date. Nothing goes the other way unasked. */
#pragma once

#include "wrapper/git/copy.h"

extern const GitCopyKind git_hooks_copy;
