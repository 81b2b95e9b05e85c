/* What the parsers and writers of syntax.h share. The caller frees every `char *` result. */
#pragma once

#include "wrapper/settings/syntax.h"

#define BLANKS " \t"
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"
#define EACH_CHILD(item, parent)                                                                   \
    for (cJSON * (item) = (parent)->child; (item); (item) = (item)->next)

/* Whether `text` is not empty and has only these characters. */
bool consists_of(const char *text, const char *characters);
/* Whether a character is one of these, and is not NUL. */
bool is_one_of(char character, const char *characters);
/* A copy without white space at its ends. */
char *trimmed(const char *text, size_t length);

/* Moves past `text` if that comes next. */
bool scan_take(Parser *parser, const char *text);
void scan_skip(Parser *parser, const char *characters);
/* Moves past these characters, and past comments that start with #. */
void scan_skip_comments(Parser *parser, const char *characters);
/* Moves past blanks and a comment, and says whether the line ends there. */
bool scan_ends_line(Parser *parser);
/* Reads the escape behind a backslash, as JSON, TOML and YAML have them. */
bool scan_escape(Parser *parser, Buffer *out);
/* Reads a string in double quotes on one line, or gives NULL. */
char *scan_quoted(Parser *parser);

bool add_character(Buffer *out, unsigned long character);
/* Writes `text` in double quotes, which JSON, TOML and YAML all read alike. */
void write_quoted(Buffer *out, const char *text);
/* Quotes it unless it consists of the characters `bare`. */
void write_word(Buffer *out, const char *text, const char *bare);
