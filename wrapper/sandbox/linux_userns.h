/* What keeps this machine from making user namespaces, and the cure. */
#pragma once

#include "base/error.h"

/* Adds the cure for a refused namespace to `error`. Returns false. */
bool userns_advise(Error *error);
/* False, with the cure, if AppArmor leaves bubblewrap's children no rights in a namespace. */
bool userns_can_nest(Error *error);
