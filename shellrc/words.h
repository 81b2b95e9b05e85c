/*
 * Just enough of sh and fish to read the lines that name files. Nothing is run. Words come out as
 * glob(3) patterns, with whatever was quoted escaped.
 */
#pragma once

#include "base/list.h"

/* Stands for a part of a word whose value is known only when the line runs. */
#define WORD_UNKNOWN "\001"

/*
 * Reads one simple command at *cursor and moves past it, expanding `variables` (NAME=PATTERN).
 * Quotes end with the line, so that an apostrophe in a here-document costs only that line.
 */
List words_read_command(const char **cursor, const List *variables);

/* The pattern that matches just `text`, and back. The caller frees the result. */
char *words_escape(const char *text);
char *words_unescape(const char *pattern);
