/* A Scope as JSON: the output of --json, and the copy that commands inside a sandbox read. */
#pragma once

#include "wrapper/config/json.h"
#include "wrapper/scope/scope.h"

cJSON *scope_to_json(const Scope *scope);
cJSON *rule_to_json(const Rule *rule);
cJSON *host_rule_to_json(const HostRule *rule);

/* The members of a scope's "network" that make up its filter. */
void filter_to_json(const Filter *filter, cJSON *network);
bool filter_from_json(const cJSON *network, Filter *filter);

/* False if `json` is not what scope_to_json() writes. Links and inodes are not carried. */
bool scope_from_json(const cJSON *json, Scope *scope);
