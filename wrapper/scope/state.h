/* The names in an agent's state folder. No I/O. */
#pragma once

#include "base/list.h"

typedef enum {
    STATE_DATA,       /* a pattern matches the name, or a folder above it */
    STATE_ABOVE_DATA, /* a pattern could match something in it */
    STATE_UNKNOWN
} StateName;

/* Judges a name that is relative to the state folder. */
StateName state_classify(const List *data_patterns, const char *name);

/*
 * The name under which an agent files the transcripts of `project`; the caller frees it. NULL if
 * the `naming` is by a marker file.
 */
char *naming_encode(const char *naming, const char *project);
/* Whether `name` could be the encoding of `project`, or of a folder in it. */
bool naming_may_be_within(const char *naming, const char *name, const char *project);
/* The same for a project that is `encoded` already. */
bool encoding_may_be_within(const char *name, const char *encoded);
/* The file in each transcript folder that holds its project's path; NULL if the name tells it. */
const char *naming_marker(const char *naming);
