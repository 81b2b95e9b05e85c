/*
 * Every message passes through _(). The translations are compiled in and the language is read from
 * the locale's name, so German works where no German locale is generated.
 */
#pragma once

#include "base/list.h"

typedef struct {
    const char *english;
    const char *translated;
} Translation;

extern const Translation catalogue_de[];

/* Selects "en" or "de". False for any other. */
bool catalogue_select(const char *language);
const char *catalogue_selected(void);
/* Carries --lang into a sandbox, where it comes before the locale. */
#define LANGUAGE_VARIABLE "SCOPESHELF_LANG"

/* The language that these NAME=VALUE variables ask for, by gettext's rules. */
const char *catalogue_language(const List *environment);

const char *translate(const char *english) __attribute__((format_arg(1)));
#define _(english) translate(english)
/* Marks a message in a table; translate() it where it is used. */
#define N_(english) english

/* strerror, in the selected language. */
const char *translate_errno(int number);
