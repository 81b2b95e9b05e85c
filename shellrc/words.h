/*
 * Just enough of sh, zsh and fish to read the lines that name files. Nothing is run. Words come out
 * as in pattern.h, with whatever was quoted escaped.
 */
#pragma once

#include "shellrc/family.h"
#include "shellrc/pattern.h"

enum {
    WORDS_MAX_WORK = 4 << 20
};

/* What words are expanded with. It starts zeroed, but for what the caller sets. */
typedef struct {
    ShellFamily family;
    List variables;                       /* NAME=PATTERN */
    const char *file;                     /* the pattern of the file that is read; or NULL */
    char *(*real_path)(const char *path); /* without it, no path is taken for a link */
    bool file_was_used;                   /* a word has asked for it, as with $0 */
    List unknown_words;                   /* of substituted commands whose output is not known */
    size_t work;                          /* beyond WORDS_MAX_WORK, all variables are unknown */
} Expander;

/*
 * Reads one simple command at *cursor and moves past it. NAME=(one two) is one word, and <(COMMAND)
 * is "<" and its output. Quotes end with the line, so that an apostrophe in a here-document costs
 * only that line.
 */
List words_read_command(const char **cursor, Expander *expander);
/* What a command such as dirname or find would print, or NULL if that is not known. */
char *words_output(char *const *words, Expander *expander);
/* Sets a variable, unless there are too many. */
void expander_set(Expander *expander, const char *name, const char *pattern);
void expander_free(Expander *expander);

/* The pattern that matches just `text`, and back. The caller frees the result. */
char *words_escape(const char *text);
char *words_unescape(const char *pattern);
