/* How something that runs later, or elsewhere, calls this scopeshelf. */
#pragma once

#include "wrapper/machine/machine.h"

/*
 * Builds the command `scopeshelf`, with a path that outlasts upgrades. It sets the
 * variables that move scopeshelf's files, because the Dock does not. Fails if a word cannot be
 * written to a file or typed.
 */
bool self_command(const Machine *machine, List *words, Error *error);
/* Likewise `scopeshelf open LAUNCHER`. */
bool self_open_command(const Machine *machine, const char *launcher, List *words, Error *error);

/* The folder for a link to scopeshelf: /usr/local/bin if the user owns it, or else ~/.local/bin. */
char *self_link_folder(const Machine *machine);
/* Makes `link` lead to this program. It replaces another link, but nothing else. */
bool self_link(const Machine *machine, const char *link, Error *error);
