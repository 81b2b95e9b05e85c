/*
 * A throwaway world for each end-to-end test: $ROOT/users/me is home, with a project in ~/project,
 * a secret in ~/secret and a key in ~/.ssh/id. Scripts are run by sh, in the project, with the
 * program under test on PATH and nothing of the real environment.
 */
#pragma once

#include <stdbool.h>

#include "tests/support/test.h"

/* For how long a test waits for anything. An emulated machine sets $SLOWDOWN. */
int timeout_seconds(void);

/* What a program says when the sandbox keeps it from a path. */
#define SAYS_HIDDEN "No such file"
#define SAYS_READ_ONLY BY_SYSTEM("Read-only", "Operation not permitted")

/* On macOS the shell is a login shell. */
#define BASH_STARTUP_FILE BY_SYSTEM(".bashrc", ".bash_profile")
/* A shell without a shim. On macOS, sh is bash, whose prompt /etc/bashrc sets. */
#define PLAIN_SHELL BY_SYSTEM("sh", "dash")
#define OWN_BACKEND BY_SYSTEM("bubblewrap", "seatbelt")

typedef struct {
    int status;
    const char *output; /* standard output and error together; valid until the next script */
} Result;

Result sh(const char *script);
/* Asserts status 0, and gives the output. */
const char *ok(const char *script);
void prints(const char *script, const char *expected);
void fails(const char *script, int status, const char *part_of_output);
/* Repeats a script until it succeeds. */
void eventually(const char *script);

/* Writes a file, with its folders. The path is relative to home. */
void put(const char *path, const char *text);
void put_launcher(const char *name, const char *json);

/* The act succeeds under `scopeshelf run START`. */
const char *allowed(const char *start, const char *act);
/* The act succeeds without the sandbox, and then runs but fails under `scopeshelf run START`. */
void refused(const char *start, const char *act);

/* Under `scopeshelf run START` the act leaves what `look` prints outside. Without, it changes it.
 */
void kept_inside(const char *start, const char *act, const char *look);

/* Starts a script that is killed at the end of the test. */
void background(const char *script);
/* Ends a process and its group at the end of the test, if it is still there. */
void adopt(int pid);
/* Closes a descriptor at the end of the test, if it is still open. */
void adopt_descriptor(int *fd);
/* Runs a script at the end of the test, also of a failed one. Its status does not count. */
void at_end(const char *script);

/* Makes the kernel look to scripts as if it had no Landlock. */
void hide_landlock(void);
/* Likewise for IPv6. */
void without_ipv6(void);
/* Whether the program under test is built with ASan and UBSan. */
bool program_is_sanitized(void);
/* What they have reported since the last call. A report that no test takes fails that test. */
const char *take_sanitizer_reports(void);

/* For a forked child: enters the world and runs the script. */
_Noreturn void become_script(const char *script);

/* Runs the rest of a script on a machine whose mounts the bubblewrap options have changed. */
#define ON_MACHINE(options) "bwrap --dev-bind / / " options " "

/* For kept_inside(): every configuration and hook of git's in home. */
#define GIT_FILES                                                                                  \
    "find ~ -name .local -prune -o -type f \\( -name config -o -path '*/hooks/*' \\) -exec cksum {} + | sort"
