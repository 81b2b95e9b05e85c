/* The syntax of git-config(1). No I/O, and git itself is never run outside the sandbox. */
#pragma once

#include "base/list.h"

/* A section's header, or a setting. Its texts last only as long as the visit. */
typedef struct {
    const char *header; /* "section" or "section.subsection"; empty before the first */
    const char *name;   /* in lower case; NULL for the header itself */
    const char *value;  /* NULL if the name stands alone, which means true */
    size_t start;
    size_t end; /* a setting ends with its line, so its comment is part of it */
} GitItem;

/* Visits the items in order. False if git would refuse the text; it is read to its end even so. */
bool git_config_scan(const char *text, void (*visit)(const GitItem *item, void *context),
                     void *context);

/* Gives "section.key=value" for each setting: names in lower case, and no subsection. */
List git_config_parse(const char *text);
