/* Shared by the two halves of `why`. */
#pragma once

#include "banner/page.h"
#include "wrapper/cli/cli.h"
#include "wrapper/scope/scope.h"

void why_add_verdict(Page *page, const char *subject, bool reachable, const char *verdict);
/* Adds nothing for a NULL text. */
void why_add_row(Page *page, const char *label, const char *text);

int why_host(const Invocation *invocation, const Scope *scope, bool inside, Error *error);
