/* The upper folders of overlays, while they are not mounted. The rules are copy-on-write ones. */
#pragma once

#include "wrapper/scope/scope.h"

/* Makes the layer ready to be mounted, and drops its copies of files that the user changed later.
 */
bool layer_prepare(const Rule *rule, unsigned layer);
/* Moves a layer into layer 0. Of two changes to one file, the later stays. */
void layer_merge(const Rule *rule, unsigned layer);
