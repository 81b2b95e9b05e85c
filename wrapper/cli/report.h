/* A Scope, shown to people. */
#pragma once

#include "wrapper/config/json.h"
#include "wrapper/scope/scope.h"

/* The greeting, on standard error. */
void report_banner(const Scope *scope);
/* Every rule that matters and where it came from, on standard output. */
void report_scope(const Scope *scope);
void report_json(const cJSON *json);
