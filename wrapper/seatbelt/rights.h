/* What Seatbelt lets a program do at a path. */
#pragma once

#include "wrapper/scope/scope.h"

#define READING "file-read* file-test-existence process-exec"
#define CHANGING "file-write* file-link"
#define WRITING CHANGING " file-clone"
#define LOOKING "file-read-metadata file-test-existence"

/* A set of bits. Whatever is writable is readable too. */
typedef enum {
    RIGHTS_NONE = 0,
    RIGHTS_READ = 1 << 0,
    RIGHTS_WRITE = 1 << 1,
    RIGHTS_ALL = RIGHTS_READ | RIGHTS_WRITE
} Rights;

Rights rights_of(Verdict verdict);
Rights rights_at(const Scope *scope, const char *path);
/* A path that this rule matches, and no rule below it. The caller frees it. */
char *rule_example(const Rule *rule);
