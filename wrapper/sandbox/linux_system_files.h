/* System files that would not work inside as they are, and the texts that take their places. */
#pragma once

#include "wrapper/scope/backend_info.h"

void system_files_add(BackendInfo *backend);
