/* A Scope, shown to people. */
#pragma once

#include "banner/page.h"
#include "wrapper/config/json.h"
#include "wrapper/scope/scope.h"

/* The greeting, on standard error. */
void report_banner(const Scope *scope);
/* Every rule that matters and where it came from, on standard output. */
void report_scope(const Scope *scope);
void report_json(const cJSON *json);

/* The parts of an answer of `why`. */
void report_add_verdict(Page *page, const char *subject, bool reachable, const char *verdict);
/* Adds nothing for a NULL text. */
void report_add_row(Page *page, const char *label, const char *text);
