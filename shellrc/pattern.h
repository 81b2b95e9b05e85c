/*
 * The values of shell words, as glob(3) patterns. A value that may be one of several, such as an
 * array or a loop's variable, is written {one,two}. No I/O. The caller frees every result.
 */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

/* Stands for a part of a word whose value is known only when the line runs. */
#define WORD_UNKNOWN "\001"

enum {
    PATTERN_MAX_BYTES = 8192,
    PATTERN_MAX_CHOICES = 128
};

void pattern_add_literal(Buffer *pattern, char character);
bool pattern_is_known(const char *pattern);
/* The length of the part before the first wildcard, brace or unknown part. */
size_t pattern_literal_length(const char *pattern);

/* The patterns without braces that `pattern` stands for; at most PATTERN_MAX_CHOICES. */
List pattern_choices(const char *pattern);
/* The reverse. It is unknown if it would be longer than PATTERN_MAX_BYTES. */
char *pattern_of_choices(const List *choices);
/* The choices of both, in this order and each once. `first` may be NULL. */
char *pattern_either(const char *first, const char *second);

/* One of zsh's modifiers h, t, r and e, for a pattern without braces. Others change nothing. */
char *pattern_modify(const char *pattern, char modifier);
/* As in ${pattern%removed}. `sign` is "#", "##", "%" or "%%". */
char *pattern_trim(const char *pattern, const char *sign, const char *removed);
/* Replaces each occurrence of the text `old`, or only the first. */
char *pattern_replace(const char *pattern, const char *old, const char *replacement, bool all);
