/* Text that came from users and file systems. The caller frees every `char *` result. */
#pragma once

#include "base/libc.h"

bool text_equal(const char *a, const char *b); /* NULL equals only NULL */
bool text_starts(const char *text, const char *prefix);
bool text_ends(const char *text, const char *suffix);

/* Whether `text` equals an item of an array. */
#define TEXT_AMONG(text, array) text_among(text, array, COUNT(array))
bool text_among(const char *text, const char *const *texts, size_t count);

/* A copy of `text`, without `suffix` if it ends with that. */
char *text_before(const char *text, const char *suffix);

/* Reads a text that is all decimal digits, and at most `max`. */
bool text_number(const char *text, uint64_t max, uint64_t *number);
/* What follows a byte order mark, if `text` starts with one. */
const char *text_without_bom(const char *text);
/* The length of the UTF-8 character that `text` starts with; 0 at its end or at a bad byte. */
size_t text_decode(const char *text, uint32_t *character);
/* Replaces bytes that are not UTF-8 with U+FFFD. */
char *text_repair(const char *text);
/* Writes control characters, invisible ones and bad bytes as \x1b or \u202e. */
char *text_escape(const char *text);
/* Likewise for JSON, which keeps its meaning. Bytes that are not UTF-8 are repaired. */
char *text_escape_json(const char *json);
/* One word for a POSIX shell, quoted only if it must be. A leading "~/" keeps its meaning. */
char *text_shell_word(const char *text);
/* The edit distance, ignoring case. It is 64 if either text has more than 64 bytes. */
size_t text_distance(const char *a, const char *b);
/* FNV-1a. It is part of stored folder names, so it must never change. */
uint64_t text_hash(const char *text);
/* Reads a size such as 512M, 1.5G or 8GiB. The unit, K to T, counts in powers of 1024. */
bool text_size(const char *text, uint64_t *bytes);
/* The reverse, with at most one decimal. */
char *text_from_size(uint64_t bytes);
