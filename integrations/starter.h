/* The files that start a launcher from the Dock, from iTerm2 or from a Linux desktop. No I/O. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

typedef struct {
    const char *short_name; /* names the files */
    const char *label;      /* any text */
    const char *comment;    /* one line on what it does */
    const List *command;    /* UTF-8 without control characters; the first word is a path */
} Starter;

/* The caller frees each result. */
char *bundle_property_list(const Starter *starter, const char *executable);
char *bundle_program(const Starter *starter);
char *iterm_profile(const Starter *starter);
char *desktop_entry(const Starter *starter);

/* An .icns file, whose colour tells one launcher from another. */
Buffer bundle_icon(const Starter *starter);

#define BUNDLE_PROGRAM "start"
#define BUNDLE_ICON "starter.icns"
