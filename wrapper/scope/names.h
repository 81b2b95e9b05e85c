/* What the parts of a Scope are called: in JSON output, which never changes, and to people. */
#pragma once

#include "wrapper/scope/scope.h"

typedef struct {
    const char *json;
    const char *text; /* untranslated */
} Name;

extern const Name zone_names[ZONE_COUNT];
extern const Name purpose_names[PURPOSE_COUNT];
extern const Name kind_names[KIND_COUNT];
extern const Name notice_names[NOTICE_COUNT];
extern const Name network_names[NETWORK_COUNT];

bool notice_is_warning(NoticeKind kind);
/* What the user can do about it, translated; or NULL. */
const char *notice_hint(NoticeKind kind, const char *subject);
/* The index of the name that is `json` in JSON, or -1. */
int name_find(const Name *names, int count, const char *json);

/* "~/.ssh (private keys; built in)". The caller frees it. */
char *rule_describe(const Rule *rule, const char *home);
