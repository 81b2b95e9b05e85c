/* Which wider rule a card may offer for a host. */
#pragma once

#include "wrapper/scope/target.h"

/* The domain that its owner has registered. False if strangers have names there too. */
bool domain_of(const Target *host, Target *domain);
