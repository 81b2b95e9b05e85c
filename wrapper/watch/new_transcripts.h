/*
 * The first transcripts of a subfolder land in a private folder, because there was nothing to mount
 * at the start. They are copied to the machine when the sandbox has ended.
 */
#pragma once

#include "wrapper/scope/scope.h"

/* `inside` is the sandbox's private folder at `path`. Adds to `lost` what could not be copied. */
void new_transcripts_save(const Scope *scope, const char *path, int inside, List *lost);
