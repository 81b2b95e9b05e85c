/* Finds what has been planted in an agent's state folder: unknown names, and links among the data.
 */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    List known_links;     /* sorted; each a path, a newline and a target, as at the start */
    List reported;        /* paths */
    int64_t next_descent; /* until then, only the final scan goes into the data folders */
} StateScan;

StateScan state_scan_open(const Scope *scope, const Watch *watch);
/* Adds each planted path once. If there are too many, it adds the folder itself. */
void state_scan(StateScan *scan, const Scope *scope, const Watch *watch, bool final, List *paths);
void state_scan_close(StateScan *scan);
