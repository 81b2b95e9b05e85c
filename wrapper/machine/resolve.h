/* realpath(3), but it also tells which links it followed, and copes with missing ends. */
#pragma once

#include "wrapper/scope/facts.h"

#define autoresolved AUTO(resolved_path_free) ResolvedPath

/* `path` is absolute. */
ResolvedPath resolve_path(const char *path);
FileId file_id_of(const struct stat *status);
