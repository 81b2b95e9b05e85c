/* Mocks of Apple's programs, for the macOS code that runs on Linux; see tests/standin. */
#pragma once

/* A script that saves its arguments in $ROOT/name, and a command that prints one of them. */
#define RECORD(name) "#!/bin/sh\nprintf '%s\\0' \"$@\" >\"${0%/*}/../" name "\"\n"
#define ARGUMENT(file, index)                                                                      \
    "python3 -c 'import sys; print(open(sys.argv[1]).read().split(chr(0))[:-1][" #index            \
    "])' $ROOT/" file

/*
 * Also makes the launcher `work`. sandbox-exec confines nothing, and refuses a profile that has a
 * line of $ROOT/refused in it.
 */
void furnish(void);
